---@type europoly.Rule
return {
  about = "Collect a salary each time you pass your own Start.",
  params = { amount = 100 },

  on_pass = function(game, player, square)
    if square.id == player.colour then
      player:collect(game.params.amount)
    end
  end,
}
