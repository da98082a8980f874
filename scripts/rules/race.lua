---@type europoly.Rule
return {
  about = {
    en = "The first to reach a given worth, in cash and prices, wins.",
    bg = "Печели първият, който достигне определено състояние в пари и цени на обекти.",
  },
  params = {
    target = { default = 2000, about = { en = "worth that wins", bg = "печелившо състояние" } },
  },

  -- A fee can take someone over the line outside their own turn, so everyone is looked at.
  on_turn_end = function(game)
    local best, winners = game.params.target, {}
    for _, player in ipairs(game.players) do
      if player.worth > best then
        best, winners = player.worth, { player }
      elseif player.worth == best then
        table.insert(winners, player)
      end
    end
    if #winners > 0 then
      game:say({ en = "The target worth is reached.", bg = "Целевото състояние е достигнато." })
      game:finish(table.unpack(winners))
    end
  end,
}
