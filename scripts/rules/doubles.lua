---@type europoly.Rule
return {
  about = {
    en = "A double throws again; the third in a row does not move, and misses a turn.",
    bg = "При чифт хвърляш отново; при трети пореден не се местиш и пропускаш ход.",
  },
  params = {
    limit = {
      default = 3,
      about = { en = "doubles in a row that cost a turn", bg = "поредни чифтове, които струват ход" },
    },
  },
  player_vars = { streak = 0 },
  words = { streak = { en = "doubles in a row", bg = "поредни чифтове" } },

  on_roll = function(game, player, big, small)
    player.vars.streak = big == small and player.vars.streak + 1 or 0
    if player.vars.streak >= game.params.limit then
      player:skip(1)
      return false
    elseif big == small then
      player:extra_turn()
    end
  end,

  on_turn_end = function(game, player)
    if player.skips > 0 then
      player.vars.streak = 0
    end
  end,
}
