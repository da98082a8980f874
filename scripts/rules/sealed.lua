-- Who has won, and why.
local function verdict(object, answers, winner, highest, is_tied)
  if not winner then
    return { en = "No bid counts, so {object} stays free.", bg = "За {object} няма валидна оферта.", object = object }
  end
  local why = { en = "the highest bid", bg = "най-високата оферта" }
  if is_tied then
    why = { en = "of the equal highest bids, the next in turn", bg = "първата по ред от равните най-високи оферти" }
  end
  for _, written in pairs(answers) do
    if written > highest and not is_tied then
      why = { en = "the highest bid that counts and that cash covers", bg = "най-високата покрита валидна оферта" }
    end
  end
  return {
    en = "{winner} wins {object} for {sum}: {why}.",
    bg = "{winner} печели {object} за {sum}: {why}.",
    winner = winner, object = object, sum = highest, why = why,
  }
end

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
      labels = { [0] = { en = "bid nothing", bg = "не участвай" }, en = "bid {answer}", bg = "предложи {answer}" },
      log = {
        [0] = { en = "{player} makes no bid.", bg = "{player} не участва." },
        en = "{player} bids {answer}.",
        bg = "{player} предлага {answer}.",
      },
      -- The bank pays the price for it at need, and its fees come on top.
      advice = function(game, player, step)
        local fee = math.max(step.object.fee, game:fee(player.next, step.object))
        return math.min(player.cash, step.object.price * 0.9 + fee * 0.35)
      end,
      on_answers = function(game, answers, step)
        local winner, highest, is_tied = nil, 0, false
        local bidder = game.current or game.players[1]
        for _ in pairs(answers) do
          bidder = bidder.next -- Of equal bids the first wins, from the player after the one whose turn it is.
          local bid = math.min(answers[bidder.colour], bidder.cash)
          if bid > 0 and bid >= highest and game:can_buy(bidder, step.object) then
            is_tied = bid == highest
            winner, highest = is_tied and winner or bidder, bid
          end
        end
        if step.object.owner then
          return
        end
        game:say(verdict(step.object, answers, winner, highest, is_tied))
        if winner then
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
