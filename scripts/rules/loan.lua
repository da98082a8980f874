---@type europoly.Rule
return {
  about = {
    en = "When short you may borrow from the bank, at interest. What you owe counts against your worth.",
    bg = "Когато не ти стигат пари, можеш да вземеш заем с лихва. Дългът се вади от състоянието ти.",
  },
  params = {
    limit = { default = 500, about = { en = "most that one may owe", bg = "най-голям дълг" } },
    interest = { default = 20, about = { en = "interest, in %, added once", bg = "еднократна лихва, в %" } },
  },
  player_vars = { owed = 0 },
  words = { owed = { en = "owed to the bank", bg = "дълг към банката" } },

  choices = {
    borrow = {
      options = { "no", "yes" },
      prompt = { en = "Borrow what you lack, at interest?", bg = "Взимаш ли недостигащото назаем, с лихва?" },
      labels = {
        no = { en = "borrow nothing", bg = "не взимай заем" },
        yes = { en = "borrow it", bg = "вземи заем" },
      },
      log = {
        no = { en = "{player} takes no loan.", bg = "{player} не взима заем." },
        yes = { en = "{player} borrows {amount}.", bg = "{player} взима заем от {amount}." },
      },
      advice = function()
        return "yes"
      end,
      on_answer = function(game, player, option, step)
        if option == "yes" then
          player:collect(step.amount)
          player.vars.owed = player.vars.owed + step.amount * (100 + game.params.interest) // 100
        end
      end,
    },
  },

  on_short = function(game, player, amount)
    local lack = amount - player.cash
    if player.vars.owed + lack * (100 + game.params.interest) // 100 <= game.params.limit then
      player:ask("borrow", { amount = lack })
    end
  end,

  -- The bank takes its money back as soon as the whole debt can be paid.
  on_turn = function(game, player)
    if player.vars.owed > 0 and player.cash >= player.vars.owed then
      game:say({ en = "The loan is repaid.", bg = "Заемът е върнат." })
      player:pay(player.vars.owed)
      player.vars.owed = 0
    end
  end,

  worth = function(game, player, amount)
    return amount - player.vars.owed
  end,
}
