---@type europoly.Rule
return {
  about = {
    en = "Collect a salary each time you pass your own Start.",
    bg = "Получаваш заплата всеки път, когато минеш през своя Старт.",
  },
  params = { amount = 100 },

  on_pass = function(game, player, square)
    if square.id == player.colour then
      player:collect(game.params.amount)
    end
  end,
}
