---@type europoly.Rule
return {
  about = {
    en = "On any Start you may stake some money on an extra die; a high roll doubles it.",
    bg = "На всеки Старт можеш да заложиш на допълнителен зар; високото число удвоява залога.",
  },
  params = {
    stake = { default = 100, about = { en = "stake", bg = "залог" } },
    wins_from = { default = 4, about = { en = "least roll that wins", bg = "най-малкото печелившо число" } },
  },

  choices = {
    gamble = {
      options = { "no", "yes" },
      prompt = { en = "Stake this on the extra die?", bg = "Залагаш ли тази сума на допълнителния зар?" },
      labels = {
        no = { en = "stake nothing", bg = "не залагай" },
        yes = { en = "stake it", bg = "заложи" },
      },
      log = {
        no = { en = "{player} stakes nothing.", bg = "{player} не залага." },
        yes = { en = "{player} stakes {amount}.", bg = "{player} залага {amount}." },
      },
      advice = function(game, player) -- an even bet suits whoever is behind
        return player.worth < player.next.worth and "yes" or "no"
      end,
      on_answer = function(game, player, option)
        if option == "yes" then
          player:pay(game.params.stake)
          player:roll("luck")
        end
      end,
    },
  },

  dice = {
    luck = {
      sides = 6,
      log = { en = "{player} rolls {face} on the extra die.", bg = "{player} хвърля {face} с допълнителния зар." },
      on_result = function(game, player, face)
        if face >= game.params.wins_from then
          player:collect(2 * game.params.stake)
        end
      end,
    },
  },

  on_turn_end = function(game, player)
    if player.square.kind == "start" and player.cash >= game.params.stake then
      player:ask("gamble", { amount = game.params.stake })
    end
  end,
}
