---@type europoly.Rule
return {
  about = "A bankrupt's objects go to the player whom they could not pay.",

  on_ruin = function(game, player, creditor)
    if creditor then
      for _, object in ipairs(player.objects) do
        creditor:take(object)
      end
    end
  end,
}
