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
  params = {
    rate = {
      default = 10,
      about = { en = "each rise, in % of the printed sum", bg = "всяко поскъпване, в % от обявената сума" },
    },
    every = { default = 5, about = { en = "rounds between rises", bg = "кръгове между поскъпванията" } },
  },

  fee = inflated,
  toll = inflated,
}
