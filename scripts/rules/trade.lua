local function bid_for(game, object)
  return object.price * (100 + game.params.premium) // 100
end

---@type europoly.Rule
return {
  about = {
    en = "On any Start you may offer to buy another player's object, at a premium.",
    bg = "На всеки Старт можеш да предложиш да купиш чужд обект с надценка.",
  },
  params = {
    premium = { default = 50, about = { en = "premium, in % of the price", bg = "надценка, в % от цената" } },
  },

  choices = {
    offer = {
      options = "objects",
      prompt = {
        en = "Offer to buy an object, at a premium?",
        bg = "Предлагаш ли да купиш обект с надценка?",
      },
      labels = {
        en = "make an offer for {answer}",
        bg = "предложи за {answer}",
        pass = { en = "make no offer", bg = "не предлагай" },
      },
      log = {
        en = "{player} offers to buy {answer}.",
        bg = "{player} предлага да купи {answer}.",
        pass = { en = "{player} makes no offer.", bg = "{player} не прави предложение." },
      },
      advice = function(game, player)
        for _, object in ipairs(game.objects) do
          local theirs = object.owner and object.owner ~= player
          if theirs and object.fee >= object.price and player.cash >= 2 * bid_for(game, object) then
            return object.id
          end
        end
      end,
      on_answer = function(game, player, option)
        if option ~= "pass" then
          local object = game:object(option)
          object.owner:ask("accept", { object = object, amount = bid_for(game, object) })
        end
      end,
    },

    accept = {
      options = { "no", "yes" },
      prompt = { en = "Sell your object for this much?", bg = "Продаваш ли обекта си за тази сума?" },
      labels = {
        no = { en = "keep it", bg = "задръж го" },
        yes = { en = "sell it", bg = "продай го" },
      },
      log = {
        no = { en = "{player} refuses {amount} for {object}.", bg = "{player} отказва {amount} за {object}." },
        yes = { en = "{player} accepts {amount} for {object}.", bg = "{player} приема {amount} за {object}." },
      },
      advice = function(game, player, step)
        return player.cash < step.object.fee and "yes" or "no"
      end,
      on_answer = function(game, player, option, step)
        if option == "yes" then
          game.current:pay(step.amount, player)
          game.current:take(step.object)
        end
      end,
    },
  },

  on_turn_end = function(game, player)
    if player.square.kind ~= "start" then
      return
    end
    local options = { "pass" }
    for _, object in ipairs(game.objects) do
      local theirs = object.owner and object.owner ~= player
      if theirs and player.cash >= bid_for(game, object) and game:can_buy(player, object) then
        table.insert(options, object.id)
      end
    end
    if #options > 1 then
      player:ask("offer", { options = options })
    end
  end,
}
