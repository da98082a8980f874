local function inflated(game, player, where, amount)
  local rises = (game.round - 1) // game.params.every
  return amount * (100 + rises * game.params.rate) / 100
end

---@type europoly.Rule
return {
  about = {
    en = "Entry fees and tolls rise as the rounds go by.",
    bg = "Входните такси и платените полета поскъпват с кръговете.",
  },
  params = { rate = 10, every = 5 }, -- percent of the printed sum; rounds

  fee = inflated,
  toll = inflated,
}
