---@type europoly.Rule
return {
  about = "The first to reach a given worth, in cash and prices, wins.",
  params = { target = 2000 },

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
      game:say("The target worth is reached.")
      game:finish(table.unpack(winners))
    end
  end,
}
