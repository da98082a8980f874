-- The objects of one quarter of the board.
local function quarter(game, number)
  local count = #game.objects
  return table.move(game.objects, (number - 1) * count // 4 + 1, number * count // 4, 1, {})
end

local function span(game, player, en, bg)
  local objects = quarter(game, player.secrets.goal)
  return objects[1] and { en = en, bg = bg, first = objects[1], last = objects[#objects], needed = game.params.needed }
end

---@type europoly.Rule
return {
  about = {
    en = "Each player is dealt a secret quarter of the board, and gets a bonus for holding enough of its objects.",
    bg = "Всеки тегли тайна четвърт от дъската и получава награда, щом събере достатъчно от обектите в нея.",
  },
  params = {
    needed = { default = 2, about = { en = "objects needed", bg = "нужни обекти" } },
    bonus = { default = 400, about = { en = "bonus", bg = "награда" } },
  },
  secrets = { goal = 4 },
  player_vars = { reached = false },
  words = {
    goal = { en = "quarter", bg = "четвърт" },
    reached = { en = "goal reached", bg = "постигната цел" },
  },

  on_setup = function(game)
    for _, player in ipairs(game.players) do
      local en, bg = "Your goal: {needed} objects from {first} to {last}.", "Целта ти: {needed} обекта от {first} до {last}."
      local goal = not player.bankrupt and span(game, player, en, bg)
      if goal then
        player:tell(goal)
      end
    end
  end,

  on_owner = function(game, object)
    local player, held = object.owner, 0
    if not player or player.vars.reached or not player.secrets.goal then
      return
    end
    for _, other in ipairs(quarter(game, player.secrets.goal)) do
      held += other.owner == player and 1 or 0
    end
    if held >= game.params.needed then
      player.vars.reached = true
      player:reveal("goal")
      player:collect(game.params.bonus)
    end
  end,

  -- A secret that the viewer cannot know is nil here.
  status = function(game, player)
    return player.secrets.goal and not player.vars.reached and span(game, player, "{first}…{last}", "{first}…{last}")
  end,
}
