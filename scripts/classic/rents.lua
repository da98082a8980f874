-- The board has the groups `stations` and `works`. Every other group is one of streets.

local MEAN_THROW = 7 -- Between turns, the board shows a works' fee for this throw.

local function held_in_group(object)
  local held = 0
  for _, peer in ipairs(object.peers) do
    held += peer.owner == object.owner and 1 or 0
  end
  return held, held == #object.peers
end

---@type europoly.Rule
return {
  about = {
    en = "A bare street's fee is doubled in a whole group. A station's doubles for each other station of its owner. "
      .. "A works charges its fee for each pip thrown, and more if its owner has both.",
    bg = "Таксата на улица без къщи е двойна в цяла група. Таксата на гара се удвоява с всяка друга своя гара. "
      .. "Съоръжението взима таксата си за всяка хвърлена точка, и повече, ако собственикът има и двете.",
  },
  params = { both = { default = 10, about = { en = "fee a pip with both works", bg = "такса на точка при двете" } } },
  vars = { pips = MEAN_THROW, sent_by_card = false },
  words = {}, -- Players are shown none of its variables.

  on_roll = function(game, player, big, small)
    game.vars.pips = big + small
  end,

  on_land = function(game, player, square)
    if square.object and not square.object.owner then -- Its buyer is told the usual fee.
      game.vars.pips = MEAN_THROW
    end
  end,

  -- The cards that send you to the next station or works also raise its fee.
  on_card = function(game, player, card)
    game.vars.sent_by_card = card.id == "express" or card.id == "meter"
  end,

  on_turn_end = function(game)
    game.vars.pips, game.vars.sent_by_card = MEAN_THROW, false
  end,

  fee = function(game, player, object, amount)
    if not object.group then
      return amount
    end
    local held, is_whole = held_in_group(object)
    if object.group == "stations" then
      return amount * 2 ^ (held - 1) * (game.vars.sent_by_card and 2 or 1)
    elseif object.group == "works" then
      return game.vars.pips * ((is_whole or game.vars.sent_by_card) and game.params.both or amount)
    end
    return is_whole and object.level == 0 and 2 * amount or amount
  end,

  label = function(game, object)
    return object.group == "works" and { en = "varies", bg = "варира" }
  end,
}
