---@type europoly.Rule
return {
  about = {
    en = "The entry fee rises for each neighbouring object that has the same owner.",
    bg = "Входната такса расте за всеки съседен обект със същия собственик.",
  },
  params = {
    bonus = { default = 50, about = { en = "rise for each neighbour, in %", bg = "ръст за всеки съсед, в %" } },
  },

  fee = function(game, player, object, amount)
    local count, percent = #game.objects, 100
    local before, after = game.objects[(object.index - 2) % count + 1], game.objects[object.index % count + 1]
    if before ~= object and before.owner == object.owner then
      percent = percent + game.params.bonus
    end
    if after ~= before and after.owner == object.owner then
      percent = percent + game.params.bonus
    end
    return amount * percent / 100
  end,
}
