-- Models: functions of the library and loops of the host, written in Lua so that the partial evaluator can inline them.
-- Luau never runs this file. A failed `assert` gives the call up, so a model need only be right for what it accepts.
--
-- The intrinsics, in library.rs:
--   list(t)             t, if the library's functions see its items and it has no gap
--   own_table(t)        t, if the call has made it and it has no metatable
--   plain_table(t)      t, if it has no metatable
--   is_variable(t)      whether t is a list of numbers or flags in `vars`
--   number(x)           x, if it is a number
--   small_integer(x)    x, if it is a whole number near 0
--   with_bit(bits, i)   a set of up to 64 bits with one more, which is no Lua number
--   has_bit(bits, i)    whether such a set has this bit
--   compare(f, a, b, t) f(a, b), if that leaves t as it is
--   append, copy_of, extreme, option_of, seat_of

-- The host's loops ---------------------------------------------------------------------------------------------------

function open_options(when, game, player, options)
  local open = 0
  for place, option in ipairs(options) do
    if when(game, player, option) then
      open = with_bit(open, place - 1)
    end
  end
  return open
end

function allowed_answers(when, game, player, options, step, offered)
  local allowed = 0
  for place, option in ipairs(options) do
    if has_bit(offered, place - 1) and when(game, player, option, step) then
      allowed = with_bit(allowed, place - 1)
    end
  end
  return allowed
end

function options_in(choice, items)
  local options = 0
  for _, item in ipairs(items) do
    options = with_bit(options, option_of(choice, item))
  end
  return options
end

function seats_in(players)
  local seats = 0
  for _, player in ipairs(players) do
    seats = with_bit(seats, seat_of(player))
  end
  return seats
end

function append_all(target, items)
  for _, item in ipairs(items) do
    append(target, item)
  end
end

-- Numbers ------------------------------------------------------------------------------------------------------------

function extreme_of(is_max, kept, numbers)
  for _, other in ipairs(numbers) do
    kept = extreme(is_max, kept, other)
  end
  return kept
end

function clamp(value, least, most)
  assert(number(least) <= most)
  return (extreme(false, extreme(true, value, least), most))
end

function sign(value)
  return if value > 0 then 1 elseif value < 0 then -1 else 0
end

-- Tables -------------------------------------------------------------------------------------------------------------

function first_entry(items, last)
  assert(last == nil)
  for key, value in pairs(plain_table(items)) do
    return key, value
  end
  return nil
end

function clear(items)
  for key in pairs(own_table(items)) do
    items[key] = nil
  end
end

function create(count, value)
  assert(small_integer(count) >= 0)
  local items = {}
  for place = 1, count do
    items[place] = value
  end
  return items
end

function concat(items, separator)
  assert(separator == nil or type(separator) == "string")
  local text = ""
  for place = 1, #list(items) do
    local item = items[place]
    assert(type(item) == "string" or type(item) == "number")
    text = text .. (place > 1 and separator or "") .. item
  end
  return text
end

function find(items, wanted)
  assert(wanted ~= nil)
  items = list(items)
  for place = 1, #items do
    if items[place] == wanted then
      return place
    end
  end
  return nil
end

function insert(items, place, item)
  local count = #own_table(items)
  assert(small_integer(place) >= 1 and place <= count + 1)
  for at = count, place, -1 do
    items[at + 1] = items[at]
  end
  items[place] = item
end

function remove(items, place)
  local count = #own_table(items)
  place = if place == nil then count else small_integer(place)
  if place < 1 or place > count then
    return
  end
  local removed = items[place]
  for at = place, count do
    items[at] = items[at + 1]
  end
  return removed
end

function move(source, first, last, to, target)
  assert(target ~= false)
  target = target or source
  if not is_variable(target) then
    own_table(target)
  end
  -- A copy makes the direction of the move irrelevant.
  local items = if source == target or is_variable(target) then copy_of(list(source)) else list(source)
  first, last, to = small_integer(first), small_integer(last), small_integer(to)
  for offset = 0, last - first do
    target[to + offset] = items[first + offset]
  end
  return target
end

function is_less(a, b)
  return a < b
end

function swap(items, a, b)
  items[a], items[b] = items[b], items[a]
end

-- Puts the median of three items in the middle of a stretch, and the other two in order at its ends.
function order_three(items, before, low, high)
  if before(items[high], items[low]) then
    swap(items, low, high)
  end
  local middle = (low + high) // 2
  if middle > low then
    if before(items[middle], items[low]) then
      swap(items, low, middle)
    elseif before(items[high], items[middle]) then
      swap(items, middle, high)
    end
  end
  return middle
end

-- Hoare's partition, round a pivot that waits beside the end. Returns where the pivot comes to lie.
function partition(items, before, low, high)
  local pivot = high - 1
  local left, right = low, pivot
  while true do
    repeat
      left += 1
      assert(left <= high)
    until not before(items[left], items[pivot])
    repeat
      right -= 1
      assert(right >= low)
    until not before(items[pivot], items[right])
    if right < left then
      swap(items, pivot, left)
      return left
    end
    swap(items, left, right)
  end
end

-- Introsort. It is not stable, so it must make the same comparisons as Luau's, in the same order. Where Luau turns to
-- heapsort, it gives up.
function quicksort(items, before)
  local stretches = { { low = 1, high = #items, credit = #items } }
  while #stretches > 0 do
    local stretch = remove(stretches)
    local low, high = stretch.low, stretch.high
    if low < high then
      assert(stretch.credit > 0)
      local middle = order_three(items, before, low, high)
      if high - low > 2 then
        swap(items, middle, high - 1)
        local pivot = partition(items, before, low, high)
        local credit = stretch.credit // 2 + stretch.credit // 4
        local below = { low = low, high = pivot - 1, credit = credit }
        local above = { low = pivot + 1, high = high, credit = credit }
        local is_below_shorter = pivot - low < high - pivot
        append(stretches, if is_below_shorter then above else below)
        append(stretches, if is_below_shorter then below else above)
      end
    end
  end
end

function sort_own(items, before)
  quicksort(items, function(a, b)
    return compare(before or is_less, a, b, items)
  end)
end

function sort(items, before)
  assert(before == nil or type(before) == "function")
  if not is_variable(items) then
    sort_own(own_table(items), before)
    return
  end
  -- The library sorts a copy of a list in `vars`, and puts it back only if its order has changed.
  local unsorted, sorted = copy_of(items), copy_of(items)
  sort_own(sorted, before)
  for place = 1, #items do
    if sorted[place] ~= unsorted[place] then
      move(sorted, 1, #items, 1, items)
      return
    end
  end
end
