local function is_in_prison(player)
  local prison = player:rule("prison")
  return prison ~= nil and prison.vars.tries > 0
end

---@type europoly.Rule
return {
  about = {
    en = "A double throws again, unless it gets you into or out of prison. The third in a row gets you arrested.",
    bg = "При чифт хвърляш отново, освен ако с него влизаш в тъмницата или излизаш от нея. Третият пореден е арест.",
  },
  params = { limit = { default = 3, about = { en = "doubles that get you arrested", bg = "чифтове до арест" } } },
  player_vars = { doubles = 0 },
  words = { doubles = { en = "doubles in a row", bg = "поредни чифтове" } },

  -- It must come before `prison` among the rules, which lets a double out.
  on_roll = function(game, player, big, small)
    local counts = big == small and not is_in_prison(player)
    player.vars.doubles = counts and player.vars.doubles + 1 or 0
    return player.vars.doubles < game.params.limit
  end,

  on_turn_end = function(game, player)
    if player.vars.doubles >= game.params.limit then
      player.vars.doubles = 0
      game:say({ en = "That is one double too many.", bg = "Този чифт е в повече." })
      if game:rule("prison") then
        player:go_to("arrest")
      end
    elseif is_in_prison(player) then
      player.vars.doubles = 0
    elseif player.vars.doubles > 0 then
      player:extra_turn()
    end
  end,
}
