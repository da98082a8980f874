---@type europoly.Rule
return {
  about = {
    en = "On any Start you may insure yourself against your next entry fee.",
    bg = "На всеки Старт можеш да се застраховаш срещу следващата си входна такса.",
  },
  params = {
    premium = { default = 100, about = { en = "premium", bg = "премия" } },
  },
  player_vars = { covered = false },
  words = { covered = { en = "insured", bg = "застраховка" } },

  choices = {
    insure = {
      options = { "no", "yes" },
      prompt = {
        en = "Insure against your next entry fee?",
        bg = "Ще се застраховаш ли срещу следващата си входна такса?",
      },   -- or a function(game, player)
      labels = {
        no = { en = "stay uninsured", bg = "остани без застраховка" },
        yes = { en = "insure", bg = "застраховай се" },
      },
      log = {
        no = { en = "{player} takes no insurance.", bg = "{player} не се застрахова." },
        yes = { en = "{player} takes out insurance.", bg = "{player} се застрахова." },
      },
      advice = function(game, player)                   -- what buyer and shrewd answer; else the first offered
        return player.cash >= 500 and "yes" or "no"
      end,
      on_answer = function(game, player, option)
        if option == "yes" then
          player:pay(game.params.premium)
          player.vars.covered = true
        end
      end,
    },
  },

  on_land = function(game, player, square)
    local owner = square.object and square.object.owner
    if owner and owner ~= player and player.vars.covered then
      player.vars.covered = false
      game:say({ en = "The insurance covers the fee.", bg = "Застраховката покрива входната такса." })
      return false
    end
  end,

  on_turn_end = function(game, player)
    if player.square.kind == "start" and not player.vars.covered and player.cash >= game.params.premium then
      player:ask("insure", { amount = game.params.premium })
    end
  end,
}
