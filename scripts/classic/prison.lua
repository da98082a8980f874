-- The board has the squares `prison` and `arrest`, and the decks have the cards `arrest` and `pardon`.

local function lock_up(game, player)
  player.vars.tries = game.params.tries
  game:say({ en = "{who} is locked up.", bg = "{who} влиза в тъмницата.", who = player })
  player:go_to("prison")
end

local function has_pardon(player)
  return table.find(player.kept, "pardon") ~= nil
end

-- While there are objects to buy it pays to be out. Once others have built, prison is the safest square.
local function is_safe_outside(game, player)
  for _, object in ipairs(game.objects) do
    if object.level > 0 and object.owner ~= player then
      return false
    end
  end
  return true
end

---@type europoly.Rule
return {
  about = {
    en = "An arrest takes you to prison. You leave by a double, a fine or a pardon. After the last try you pay.",
    bg = "Арестът те праща право в тъмницата. Излизаш с чифт, глоба или помилване. След последния опит плащаш.",
  },
  params = {
    fine = { default = 50, about = { en = "fine", bg = "глоба" } },
    tries = { default = 3, about = { en = "tries at a double", bg = "опити за чифт" } },
  },
  player_vars = { tries = 0 }, -- the tries that are left; 0 for a player who is free
  words = {
    leave = { en = "leave", bg = "излез" },
    fine = { en = "fine", bg = "глоба" },
    pardon = { en = "pardon", bg = "помилване" },
  },

  on_land = function(game, player, square)
    if square.id == "arrest" then
      lock_up(game, player)
    end
  end,

  on_card = function(game, player, card)
    if card.id == "arrest" then
      lock_up(game, player)
    end
  end,

  on_turn = function(game, player)
    if player.vars.tries > 0 then
      game:say({
        en = "{who} is in prison, and needs a double, a pardon or a fine of {fine}.",
        bg = "{who} е в тъмницата и излиза с чифт, помилване или глоба от {fine}.",
        who = player,
        fine = game.params.fine,
      })
    end
  end,

  on_roll = function(game, player, big, small)
    if player.vars.tries == 0 then
      return
    end
    player.vars.tries = big == small and 0 or player.vars.tries - 1
    if player.vars.tries > 0 then
      game:say({ en = "{who} stays in prison.", bg = "{who} остава в тъмницата.", who = player })
      return false
    end
    game:say({ en = "{who} leaves prison.", bg = "{who} излиза от тъмницата.", who = player })
    if big ~= small then
      player:pay(game.params.fine)
    end
  end,

  actions = {
    leave = {
      options = { "fine", "pardon" },
      when = function(game, player, way)
        if player.vars.tries == 0 then
          return false
        end
        return way == "pardon" and has_pardon(player) or way == "fine" and player.cash >= game.params.fine
      end,
      labels = {
        fine = { en = "pay the fine and leave", bg = "плати глобата и излез" },
        pardon = { en = "use the pardon and leave", bg = "използвай помилването и излез" },
      },
      log = { en = "{player} leaves prison.", bg = "{player} излиза от тъмницата." },
      on_use = function(game, player, way)
        player.vars.tries = 0
        if way == "pardon" then
          player:discard("pardon")
        else
          player:pay(game.params.fine)
        end
      end,
      advice = function(game, player)
        if is_safe_outside(game, player) then
          return has_pardon(player) and "pardon" or "fine"
        end
      end,
    },
  },

  on_ruin = function(game, player, creditor) -- Pardons go to the creditor with all the rest.
    for _, card in ipairs(creditor and player.kept or {}) do
      player:give(card, creditor)
    end
  end,

  status = function(game, player)
    local tries = player.vars.tries
    return tries > 0 and not player.bankrupt
      and { en = "in prison, tries left: {tries}", bg = "в тъмницата, още опити: {tries}", tries = tries }
  end,
}
