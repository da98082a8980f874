-- Version 2 of the library: Luau's own, less whatever reaches outside the game, depends on addresses, or can run
-- long without the budget noticing. Where Lua 5.1 to 5.4 differ from it silently, it does as they do, or refuses.

local host = ...
local pcall, next, ipairs, tostring, setmetatable, rawget = pcall, next, ipairs, tostring, setmetatable, rawget
local clone, sort, unpack, concat, move = table.clone, table.sort, table.unpack, table.concat, table.move
local type, getmetatable, lists, next_in_list = type, getmetatable, host.lists, ipairs({})

local MAX_COUNT = 1000000
local MAX_SEARCH = 20000000

local library = {}

-- Even from a metatable that is protected.
local function metafield(items, name)
  local meta = type(items) == "table" and getmetatable(items) ~= nil and host.metatable(items)
  return if meta then rawget(meta, name) else nil
end

-- The game's things look their fields up. Whoever reads one as a table gets them all, as they are now.
local function as_table(items)
  local names = getmetatable(items) ~= nil and metafield(items, "__fields")
  if not names then
    return items
  end
  local fields = {}
  for _, name in names do
    fields[name] = items[name]
  end
  return fields
end

function library.rawget(items, key)
  return rawget(as_table(items), key)
end

function table.clone(items)
  return clone(as_table(items))
end

-- An order of keys that is the same in every process: numbers, strings, booleans, and then the game's things.

local RANKS = { boolean = 1, player = 2, object = 3, square = 4, card = 5 }

local function rank(key)
  local kind = if type(key) == "table" then getmetatable(key) else type(key)
  if not RANKS[kind] then
    error(`a table with a {type(key)} for a key has no fixed order; use numbers, strings or the game's things`, 0)
  end
  return RANKS[kind], if kind == "boolean" then tostring(key) else rawget(key, "index") or `{key.deck} {key.id}`
end

local function before(a, b)
  local a_rank, a_value = rank(a)
  local b_rank, b_value = rank(b)
  return if a_rank == b_rank then a_value < b_value else a_rank < b_rank
end

local function sorted_keys(items)
  local keys, strings, others, in_order = {}, nil, nil, true
  for key in next, items do
    local kind = type(key)
    if kind == "number" then
      keys[#keys + 1], in_order = key, in_order and key == #keys + 1
    elseif kind == "string" then
      strings = strings or {}
      strings[#strings + 1] = key
    else
      others = others or {}
      others[#others + 1] = key
    end
  end
  if not in_order then
    sort(keys)
  end
  if strings then
    sort(strings)
    move(strings, 1, #strings, #keys + 1, keys)
  end
  if others then
    sort(others, before)
    move(others, 1, #others, #keys + 1, keys)
  end
  return keys
end

local function need_table(name, items)
  if type(items) ~= "table" then
    error(`{name} needs a table, not {type(items)}`, 0)
  end
end

-- For each table that `next` is going through: its keys, and the place of each. The host empties it between calls.
local walks = setmetatable(host.walks, { __mode = "k" })

local function knows_all(walk, fields)
  for key in next, fields do
    if not walk.place[key] then
      return false
    end
  end
  return true
end

function library.next(items, last)
  need_table("next", items)
  local fields = as_table(items)
  local walk = walks[fields]
  if not walk or not (if last == nil then knows_all(walk, fields) else walk.place[last]) then
    local all = fields
    if last ~= nil and rawget(fields, last) == nil then
      all = { [last] = true }
      for key in next, fields do
        all[key] = true
      end
    end
    walk = { keys = sorted_keys(all), place = {} }
    for at, key in walk.keys do
      walk.place[key] = at
    end
    walks[fields] = walk
    host.note_walk()
  end
  for at = if last == nil then 1 else walk.place[last] + 1, #walk.keys do
    local value = rawget(fields, walk.keys[at])
    if value ~= nil then
      return walk.keys[at], value
    end
  end
  walks[fields] = nil
  return nil
end

local function ordered_pairs(items)
  local keys, at = sorted_keys(items), 0
  return function()
    repeat
      at += 1
    until at > #keys or rawget(items, keys[at]) ~= nil
    if at <= #keys then
      return keys[at], rawget(items, keys[at])
    end
    return nil
  end, items
end

function library.pairs(items)
  need_table("pairs", items)
  local own = getmetatable(items) ~= nil and metafield(items, "__pairs")
  if own then
    return own(items)
  end
  return ordered_pairs(as_table(items))
end

-- What follows the `in` of every loop goes through this.
function library.__each(first, ...)
  if type(first) ~= "table" then
    local items, from = ...
    if first == next_in_list and from == 0 and lists[items] then
      return items
    end
    return first, ...
  elseif getmetatable(first) == nil then
    return ordered_pairs(first)
  elseif metafield(first, "__iter") then
    return library.__each(metafield(first, "__iter")(first))
  elseif metafield(first, "__call") and not metafield(first, "__fields") then
    return first, ...
  end
  return library.pairs(first)
end

-- A proxy keeps its items behind `__index`. Lua 5.3 follows that, where Luau would see an empty table.

local function is_proxy(items)
  return rawlen(items) == 0 and (type(metafield(items, "__index")) == "table" or metafield(items, "__len"))
end

local function next_by_index(items, index)
  local value = items[index + 1]
  if value == nil then
    return nil
  end
  return index + 1, value
end

function library.ipairs(items)
  if type(items) == "table" and getmetatable(items) ~= nil then
    if metafield(items, "__ipairs") then
      return metafield(items, "__ipairs")(items)
    elseif is_proxy(items) then
      return next_by_index, items, 0
    end
  end
  return ipairs(items)
end

-- A list in `vars` is empty to the functions of `table`, so they get a copy. If they change that, it is put back.
local function through_copy(name, raw, items, ...)
  if name == "insert" or name == "remove" or name == "clear" then
    error(`table.{name}: a list in vars has a fixed length; assign to its items, or shift them with table.move`, 0)
  elseif name == "unpack" then -- It may have nil among its items.
    local first, last = ...
    return raw(as_table(items), first or 1, last or #items)
  end
  local before = as_table(items)
  local after = clone(before)
  local results = table.pack(raw(after, ...))
  for index = 1, #items + 1 do
    if after[index] ~= before[index] then
      metafield(items, "__assign")(after)
      break
    end
  end
  return unpack(results, 1, results.n)
end

local function is_list_in_vars(items)
  return getmetatable(items) == "vars" and metafield(items, "__len") ~= nil
end

local find, maxn, clear = table.find, table.maxn, table.clear

function table.find(items, wanted, from)
  if not is_list_in_vars(items) then
    return find(items, wanted, from)
  end
  for index = from or 1, #items do
    if items[index] == wanted then
      return index
    end
  end
  return nil
end

function table.maxn(items)
  return maxn(if is_list_in_vars(items) then as_table(items) else items)
end

function table.clear(items)
  if is_list_in_vars(items) then
    return through_copy("clear", clear, items)
  end
  return clear(items)
end

for _, name in { "concat", "insert", "remove", "sort", "unpack" } do
  local raw = table[name]
  table[name] = function(items, ...)
    if getmetatable(items) ~= nil and metafield(items, "__len") and #items ~= rawlen(items) then
      if getmetatable(items) == "vars" then
        return through_copy(name, raw, items, ...)
      end
      error(`table.{name} sees only what a table itself holds, and not its __len or __index`, 0)
    end
    return raw(items, ...)
  end
end

library.unpack = table.unpack

function library.setmetatable(items, meta)
  if type(meta) == "table" and rawget(meta, "__mode") then
    error("weak tables are not available: what they hold depends on the garbage collector", 0)
  elseif type(meta) == "table" and rawget(meta, "__gc") then
    error("__gc is not available: Luau never calls it", 0)
  end
  return setmetatable(items, meta)
end

-- Errors can be caught, but not the end of the budget or of the memory.

local function unless_aborted(ok, ...)
  if ok then
    return ok, ...
  end
  local caught = ...
  if host.is_aborted() or type(caught) ~= "table" and string.find(tostring(caught), "not enough memory", 1, true) then
    error(caught, 0)
  end
  return false, if type(caught) == "userdata" then host.message(caught) else caught
end

function library.pcall(...)
  return unless_aborted(pcall(...))
end

local function handled(handler, ok, ...)
  if ok then
    return true, ...
  end
  return false, (select(2, library.pcall(handler, ...)))
end

function library.xpcall(work, handler, ...)
  return handled(handler, library.pcall(work, ...))
end

-- Library calls that loop without a step.

local gmatch = string.gmatch

function string.gmatch(text, pattern, init)
  if init ~= nil and init ~= 1 and (string.find(pattern, "()", 1, true) or string.find(pattern, "%f", 1, true)) then
    error("string.gmatch: with a place to begin, the pattern cannot have () or %f; use string.find", 0)
  end
  return gmatch(if init == nil then text else string.sub(text, init), pattern)
end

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

local rep = string.rep

function string.rep(text, count, between)
  bounded("string.rep", math.abs(count))
  if between == nil or count + 0 < 1 then
    return rep(text, count)
  end
  return rep(text .. between, count - 1) .. text
end

function table.move(from, first, last, to, ...)
  bounded("table.move", math.max(math.abs(first), math.abs(last), math.abs(to)))
  local target = ... or from
  local source = if is_list_in_vars(from) then as_table(from) else from
  if is_list_in_vars(target) then
    through_copy("move", function(copy) move(source, first, last, to, copy) end, target)
    return target
  elseif source ~= from then
    return move(source, first, last, to, target)
  elseif type(from) == "table" and getmetatable(from) ~= nil and is_proxy(from) and from[first] ~= nil then
    error("table.move sees only what a table itself holds, and not its __index", 0)
  end
  return move(from, first, last, to, ...)
end

table.foreach = nil

-- Numbers

function math.random(low, high)
  local fraction = host.random()
  if low == nil then
    return fraction
  elseif high == nil then
    low, high = 1, low
  end
  low, high = math.modf(low), math.modf(high)
  if low > high then
    error("math.random: the interval is empty", 0)
  end
  return math.floor(low + fraction * (high - low + 1))
end

math.randomseed = nil

local atan = math.atan

function math.atan(y, x)
  return if x == nil then atan(y) else math.atan2(y, x)
end

function math.tointeger(value)
  local number = tonumber(value)
  return if number and number == math.floor(number) and math.abs(number) <= 2 ^ 53 then number else nil
end

-- Text, with no addresses in it

local function steady_tostring(value)
  local text = tostring(value)
  if type(value) == "table" or type(value) == "function" then
    return string.match(text, "^(table): 0x%x+$") or string.match(text, "^(function): 0x%x+$") or text
  end
  return text
end

library.tostring = steady_tostring

-- Interpolated strings go through this too.
local format = string.format

function string.format(pattern, ...)
  local values, index = table.pack(...), 0
  for letter in gmatch(pattern, "%%[-+ #%d.]*(.)") do
    index += if letter == "%" then 0 else 1
    if (letter == "s" or letter == "*") and index <= values.n and type(values[index]) ~= "string" then
      values[index] = steady_tostring(values[index])
    end
  end
  return format(pattern, unpack(values, 1, values.n))
end

function library.print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = steady_tostring(words[index])
  end
  host.say(concat(words, " ", 1, words.n))
end

table.freeze(getmetatable(""))

local AS_THEY_ARE = "assert error getmetatable rawequal rawlen rawset select tonumber type typeof"
for name in gmatch(AS_THEY_ARE .. " bit32 math string table utf8", "%w+") do
  library[name] = if type(_G[name]) == "table" then table.freeze(_G[name]) else _G[name]
end

return library
