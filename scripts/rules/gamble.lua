---@type europoly.Rule
return {
  about = {
    en = "On any Start you may stake some money on an extra die; a high roll doubles it.",
    bg = "На всеки Старт можеш да заложиш на допълнителен зар; високото число удвоява залога.",
  },
  params = { stake = 100, wins_from = 4 },

  choices = {
    gamble = {
      options = { "no", "yes" },
      prompt = { en = "Stake this on the extra die?", bg = "Залагаш ли тази сума на допълнителния зар?" },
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
