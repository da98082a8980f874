---@type europoly.Rule
return {
  about = {
    en = "On any Start you may insure yourself against your next entry fee.",
    bg = "На всеки Старт можеш да се застраховаш срещу следващата си входна такса.",
  },
  params = { premium = 100 },
  player_vars = { covered = false },

  choices = {
    insure = {
      options = { "no", "yes" },
      prompt = {
        en = "Insure against your next entry fee?",
        bg = "Ще се застраховаш ли срещу следващата си входна такса?",
      },   -- or a function(game, player)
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
