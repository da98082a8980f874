-- The bid goes round the table. Whoever drops out, or cannot afford it, stays out.

local function offer_next(game, object, previous)
  local bid = game.vars.leader == 0 and game.params.opening or game.vars.bid + game.params.raise
  local bidder = previous
  for _ in ipairs(game.players) do
    bidder = bidder.next
    if bidder.index ~= game.vars.leader and not bidder.vars.out and bidder.cash >= bid and game:can_buy(bidder, object) then
      return bidder:ask("bid", { object = object, amount = bid })
    end
  end

  local winner = game.players[game.vars.leader]
  if winner then
    winner:pay(game.vars.bid)
    winner:take(object)
  end
  game.vars.leader, game.vars.bid = 0, 0
  for _, player in ipairs(game.players) do
    player.vars.out = false
  end
end

---@type europoly.Rule
return {
  about = {
    en = "An object that is not bought goes to an open, ascending auction.",
    bg = "Обект, който не е приватизиран, отива на открит търг с наддаване.",
  },
  params = {
    opening = { default = 50, about = { en = "opening bid", bg = "начална оферта" } },
    raise = { default = 50, about = { en = "raise", bg = "стъпка" } },
  },
  vars = { bid = 0, leader = 0 },
  player_vars = { out = false },
  words = {}, -- Players are shown none of its variables.

  choices = {
    bid = {
      options = { "no", "yes" },
      prompt = { en = "Bid this much?", bg = "Наддаваш ли толкова?" },
      labels = {
        no = { en = "drop out", bg = "откажи се" },
        yes = { en = "bid", bg = "наддай" },
      },
      log = {
        no = { en = "{player} drops out.", bg = "{player} се отказва." },
        yes = { en = "{player} bids {amount} for {object}.", bg = "{player} наддава {amount} за {object}." },
      },
      advice = function(game, player, step)
        return step.amount <= step.object.price and "yes" or "no"
      end,
      on_answer = function(game, player, option, step)
        if option == "yes" then
          game.vars.leader, game.vars.bid = player.index, step.amount
        else
          player.vars.out = true
        end
        offer_next(game, step.object, player)
      end,
    },
  },

  on_decline = function(game, player, object)
    if not object.owner then
      offer_next(game, object, player)
    end
  end,
}
