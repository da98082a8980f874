local RESERVE = 300

---@type europoly.Bot
return {
  about = "Spends only what leaves 300 in hand, and sells what earns least.",

  decide = function(game, me, step)
    if step.kind == "buy" or step.kind == "invest" then
      return me.cash - step.amount >= RESERVE and step.kind or "pass"
    elseif step.kind == "sell" then
      local objects = me.objects
      table.sort(objects, function(a, b)
        return a.fee < b.fee
      end)
      return "sell " .. objects[1].id
    end
    return step.advice -- a house rule's choice
  end,
}
