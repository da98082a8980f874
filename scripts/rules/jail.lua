-- An edition may have a square and a card of its own for this, both called `jail`.
local function has_a_cell(game)
  for index = 0, 63 do
    if game:square(index).id == "jail" then
      return true
    end
  end
end

---@type europoly.Rule
return {
  about = {
    en = "A card that costs a turn jails you instead, and you get no fees, until you throw a double, pay or serve.",
    bg = "Карта за пропуснат ход те праща в затвора, без приходи от такси, до чифт, гаранция или край на срока.",
  },
  params = {
    term = { default = 3, about = { en = "term, in turns", bg = "срок, в ходове" } },
    bail = { default = 100, about = { en = "bail", bg = "гаранция" } },
  },
  player_vars = { term = 0 },
  words = {}, -- Players are shown none of its variables.

  actions = {
    bail = {
      options = { "pay" },
      labels = { en = "pay the bail", bg = "плати гаранцията" },
      log = { en = "{player} is let out on bail.", bg = "{player} излиза под гаранция." },
      when = function(game, player)
        return player.vars.term > 0 and player.cash >= game.params.bail
      end,
      on_use = function(game, player)
        player:pay(game.params.bail)
        player.vars.term = 0
      end,
      -- Out of jail one collects fees and pays them, so it is worth it to whoever holds the most.
      advice = function(game, player)
        return #player.objects > #player.next.objects and "pay" or nil
      end,
    },
  },

  on_card = function(game, player, card)
    if card.effect == "skip" or card.id == "jail" then
      player.vars.term = game.params.term
      game:say({ en = "{who} goes to jail.", bg = "{who} отива в затвора.", who = player })
      if has_a_cell(game) then
        player:go_to("jail")
      end
      return false
    end
  end,

  on_roll = function(game, player, big, small)
    local stays = player.vars.term > 0 and big ~= small
    player.vars.term = stays and player.vars.term - 1 or 0
    return not stays
  end,

  fee = function(game, player, object, amount)
    return object.owner.vars.term > 0 and 0 or amount
  end,

  status = function(game, player)
    return player.vars.term > 0 and { en = "in jail: {turns}", bg = "в затвора: {turns}", turns = player.vars.term }
  end,
}
