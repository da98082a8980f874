---@type europoly.Rule
return {
  about = {
    en = "A bankrupt's objects go to the player whom they could not pay.",
    bg = "При фалит обектите отиват при играча, на когото не е платено.",
  },

  on_ruin = function(game, player, creditor)
    if creditor then
      for _, object in ipairs(player.objects) do
        creditor:take(object)
      end
    end
  end,
}
