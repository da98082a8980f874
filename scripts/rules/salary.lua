---@type europoly.Rule
return {
  about = {
    en = "Collect a salary each time you pass your own Start.",
    bg = "Получаваш заплата всеки път, когато минеш през своя Старт.",
  },
  params = {
    amount = { default = 100, about = { en = "salary", bg = "заплата" } },
  },

  on_pass = function(game, player, square)
    if square == player.home then
      player:collect(game.params.amount)
    end
  end,
}
