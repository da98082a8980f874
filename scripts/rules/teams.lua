-- Seats 1 and 2, whose Starts are opposite each other, play against seats 3 and 4.
local function partner(game, player)
  return game.players[player.index + (player.index % 2 == 1 and 1 or -1)]
end

---@type europoly.Rule
return {
  about = {
    en = "Two against two. Partners pay each other no fees, and win together: by outlasting the others, or by worth.",
    bg = "Двама срещу двама. Съотборниците не си плащат такси и печелят заедно: като оцелеят или по общо състояние.",
  },
  players = { 4 },

  fee = function(game, player, object, amount)
    return object.owner == partner(game, player) and 0 or amount
  end,

  on_bankrupt = function(game, player)
    if partner(game, player).bankrupt then
      game:finish(player.next)
    end
  end,

  on_end = function(game, ending, winners)
    local a, b, c, d = table.unpack(game.players)
    local lead = 0 -- of the first team
    if ending == "time" then
      lead = game:worth(a) + game:worth(b) - game:worth(c) - game:worth(d)
    end
    for _, winner in ipairs(ending ~= "time" and winners or {}) do
      lead += winner.index <= 2 and 1 or -1
    end
    if ending ~= "cap" then
      return lead > 0 and { a, b } or lead < 0 and { c, d } or game.players
    end
  end,

  status = function(game, player)
    return { en = "with {who}", bg = "с {who}", who = partner(game, player) }
  end,
}
