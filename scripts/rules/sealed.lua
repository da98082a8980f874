---@type europoly.Rule
return {
  about = {
    en = "An object that is not bought goes to the highest sealed bid. A bid counts only up to the bidder's cash.",
    bg = "Обект, който не е приватизиран, отива при най-високата тайна оферта. Тя важи до парите на участника.",
  },

  choices = {
    tender = {
      range = { min = 0, max = 2000, step = 5 },
      prompt = { en = "Your sealed bid, up to your cash, or 0?", bg = "Твоята тайна оферта, до парите ти, или 0?" },
      -- The bank pays the price for it at need, and its fees come on top.
      advice = function(game, player, step)
        local fee = math.max(step.object.fee, game:fee(player.next, step.object))
        return math.min(player.cash, step.object.price * 0.9 + fee * 0.35)
      end,
      on_answers = function(game, answers, step)
        local winner, highest, bidder = nil, 0, game.current or game.players[1]
        for _ in pairs(answers) do
          bidder = bidder.next -- Of equal bids the first wins, from the player after the one whose turn it is.
          local bid = math.min(answers[bidder.colour], bidder.cash)
          if bid > highest and game:can_buy(bidder, step.object) then
            winner, highest = bidder, bid
          end
        end
        if winner and not step.object.owner then
          winner:pay(highest)
          winner:take(step.object)
        end
      end,
    },
  },

  on_decline = function(game, player, object)
    if not object.owner then
      game:ask_all("tender", { object = object, max = 2 * object.price })
    end
  end,
}
