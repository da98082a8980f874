---@type europoly.Bot
return {
  about = "Takes all that is offered, and sells what brings in most.",

  decide = function(game, me, step)
    if step.kind == "sell" then
      local dearest
      for _, object in ipairs(me.objects) do
        if not dearest or object.price > dearest.price then
          dearest = object
        end
      end
      return "sell " .. dearest.id
    end
    return step.moves[#step.moves] -- "pass" and "no" come first
  end,
}
