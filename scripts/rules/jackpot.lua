---@type europoly.Rule
return {
  about = {
    en = "Part of each toll goes into a pot; land on your own Start to win it.",
    bg = "Част от платеното на платените полета отива в каса; печелиш я, като стъпиш на своя Старт.",
  },
  params = { -- Users change it with --set rules.jackpot.share=100.
    share = { default = 50, about = { en = "share of each toll, in %", bg = "дял от платеното, в %" } },
  },
  vars = { pot = 0 },
  words = { pot = { en = "the pot", bg = "касата" } },

  on_pay = function(game, player, amount, why)
    if why == "toll" then
      game.vars.pot = game.vars.pot + amount * game.params.share // 100
    end
  end,

  on_land = function(game, player, square)
    if square == player.home then
      player:collect(game.vars.pot)
      game.vars.pot = 0
    end
  end,
}
