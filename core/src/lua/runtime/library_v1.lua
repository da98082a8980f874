-- Version 1 of the library. A saved game is played again from its moves, so its scripts need the library that they
-- were saved with. Never change this file.

local host = ...
local pcall, next, tostring, setmetatable = pcall, next, tostring, setmetatable

local MAX_COUNT = 1000000
local MAX_SEARCH = 20000000

-- An order of keys that is the same in every process. The game's handles name their kind.

local RANKS = { number = 1, string = 2, boolean = 3, player = 4, object = 5, square = 6, card = 7 }

local function rank(key)
  local kind = type(key)
  if kind == "table" and RANKS[getmetatable(key)] then
    return RANKS[getmetatable(key)], rawget(key, "index") or `{key.deck} {key.id}`
  elseif not RANKS[kind] then
    error(`a table with a {kind} for a key has no fixed order; use numbers, strings or the game's things`, 0)
  end
  return RANKS[kind], if kind == "boolean" then tostring(key) else key
end

local function before(a, b)
  local a_rank, a_value = rank(a)
  local b_rank, b_value = rank(b)
  return if a_rank == b_rank then a_value < b_value else a_rank < b_rank
end

local function ordered_next(items, last)
  local least = nil
  for key in next, items do
    if (last == nil or before(last, key)) and (least == nil or before(key, least)) then
      least = key
    end
  end
  if least == nil then
    return nil
  end
  return least, rawget(items, least)
end

local function ordered_pairs(items)
  if type(items) ~= "table" then
    error(`pairs needs a table, not {type(items)}`, 0)
  end
  if getmetatable(items) == "vars" then
    local variables = items
    items = {}
    for _, name in variables() do
      items[name] = variables[name]
    end
  end
  local keys, sorted, at = {}, true, 0
  for key in next, items do
    table.insert(keys, key)
    sorted = sorted and key == #keys
  end
  if not sorted then
    table.sort(keys, before)
  end
  return function()
    repeat
      at += 1
    until at > #keys or rawget(items, keys[at]) ~= nil
    if at <= #keys then
      return keys[at], rawget(items, keys[at])
    end
    return nil
  end
end

local function each(first, ...)
  if type(first) == "table" then
    return ordered_pairs(first)
  end
  return first, ...
end

-- Errors can be caught, but not the end of the budget or of the memory.

local function unless_aborted(ok, ...)
  if not ok and (host.is_aborted() or string.find(tostring((...)), "not enough memory", 1, true)) then
    error((...), 0)
  end
  return ok, ...
end

local function safe_pcall(...)
  return unless_aborted(pcall(...))
end

local function handled(handler, ok, ...)
  if ok then
    return true, ...
  end
  return false, handler(...)
end

-- Library calls that loop without a step.

for _, name in { "find", "match", "gmatch", "gsub", "split" } do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    if type(text) == "string" and type(pattern) == "string" and #text * #pattern > MAX_SEARCH then
      error(`string.{name}: the text and the pattern are too long to search`, 0)
    end
    return search(text, pattern, ...)
  end
end

local function bounded(name, count)
  if not (count <= MAX_COUNT) then
    error(`{name}: more than {MAX_COUNT} at once`, 0)
  end
end

local rep, move = string.rep, table.move

function string.rep(text, count)
  bounded("string.rep", math.abs(count))
  return rep(text, count)
end

function table.move(from, first, last, to, ...)
  bounded("table.move", math.max(math.abs(first), math.abs(last), math.abs(to)))
  return move(from, first, last, to, ...)
end

function math.random(low, high)
  local fraction = host.random()
  if low == nil then
    return fraction
  elseif high == nil then
    low, high = 1, low
  end
  if low > high then
    error("math.random: the interval is empty", 0)
  end
  return math.floor(low + fraction * (high - low + 1))
end

math.randomseed, table.foreach = nil, nil

local function steady_tostring(value)
  local text = tostring(value)
  if type(value) == "table" or type(value) == "function" then
    return (string.gsub(text, ": 0x%x+$", ""))
  end
  return text
end

-- Interpolated strings go through this too.
local format = string.format

function string.format(pattern, ...)
  local values = table.pack(...)
  for index = 1, values.n do
    local kind = type(values[index])
    if kind == "table" or kind == "function" then
      values[index] = steady_tostring(values[index])
    end
  end
  return format(pattern, table.unpack(values, 1, values.n))
end

table.freeze(getmetatable(""))

return {
  __each = each,
  assert = assert,
  bit32 = table.freeze(bit32),
  error = error,
  getmetatable = getmetatable,
  ipairs = ipairs,
  math = table.freeze(math),
  next = ordered_next,
  pairs = ordered_pairs,
  pcall = safe_pcall,
  rawequal = rawequal,
  rawget = rawget,
  rawlen = rawlen,
  rawset = rawset,
  select = select,
  string = table.freeze(string),
  table = table.freeze(table),
  tonumber = tonumber,
  tostring = steady_tostring,
  type = type,
  typeof = typeof,
  unpack = unpack,
  utf8 = table.freeze(utf8),

  xpcall = function(work, handler, ...)
    return handled(handler, safe_pcall(work, ...))
  end,

  setmetatable = function(items, meta)
    if type(meta) == "table" and rawget(meta, "__mode") then
      error("weak tables are not available: what they hold depends on the garbage collector", 0)
    end
    return setmetatable(items, meta)
  end,

  print = function(...)
    local words = table.pack(...)
    for index = 1, words.n do
      words[index] = steady_tostring(words[index])
    end
    host.say(table.concat(words, " ", 1, words.n))
  end,
}
