-- Offers the player's unmortgaged objects for as long as they lack money.
local function offer(player, lack)
  local options = { "pass" }
  for _, object in ipairs(player.objects) do
    if object.vars.lent == 0 then
      table.insert(options, object.id)
    end
  end
  if lack > 0 and #options > 1 then
    player:ask("mortgage", { options = options, amount = lack })
  end
end

---@type europoly.Rule
return {
  about = {
    en = "When short you may mortgage an object; it earns nothing until you redeem it on a Start.",
    bg = "Когато не ти стигат пари, можеш да ипотекираш обект; той не носи нищо, докато не го откупиш на Старт.",
  },
  params = {
    share = { default = 50, about = { en = "sum lent, in % of the price", bg = "отпускана сума, в % от цената" } },
    interest = { default = 10, about = { en = "interest, in % of the sum lent", bg = "лихва, в % от отпуснатото" } },
  },
  object_vars = { lent = 0 },
  words = { lent = { en = "mortgage", bg = "ипотека" } },

  choices = {
    mortgage = {
      options = "objects",
      prompt = {
        en = "Mortgage an object to raise what you lack?",
        bg = "Ипотекираш ли обект, за да събереш недостигащото?",
      },
      labels = {
        en = "mortgage {answer}",
        bg = "ипотекирай {answer}",
        pass = { en = "mortgage nothing", bg = "не ипотекирай" },
      },
      log = {
        en = "{player} mortgages {answer}.",
        bg = "{player} ипотекира {answer}.",
        pass = { en = "{player} mortgages nothing.", bg = "{player} не ипотекира нищо." },
      },
      advice = function(game, player, step)
        for _, object in ipairs(player.objects) do
          if object.vars.lent == 0 and object.price * game.params.share // 100 >= step.amount then
            return object.id
          end
        end
      end,
      on_answer = function(game, player, option, step)
        if option ~= "pass" then
          local object = game:object(option)
          object.vars.lent = math.max(1, object.price * game.params.share // 100)
          player:collect(object.vars.lent)
          offer(player, step.amount - object.vars.lent)
        end
      end,
    },
  },

  on_short = function(game, player, amount)
    offer(player, amount - player.cash)
  end,

  on_turn_end = function(game, player)
    local cash = player.cash
    for _, object in ipairs(player.square.kind == "start" and player.objects or {}) do
      local due = object.vars.lent * (100 + game.params.interest) // 100
      if object.vars.lent > 0 and cash >= due then
        game:say({ en = "A mortgage is redeemed.", bg = "Една ипотека е погасена." })
        player:pay(due)
        cash, object.vars.lent = cash - due, 0
      end
    end
  end,

  -- A mortgage goes with the object to a new owner, and ends when the bank has it back.
  on_owner = function(game, object)
    if not object.owner then
      object.vars.lent = 0
    end
  end,

  fee = function(game, player, object, amount)
    return object.vars.lent > 0 and 0 or amount
  end,

  sale_price = function(game, player, object, amount)
    return math.max(0, amount - object.vars.lent)
  end,

  worth = function(game, player, amount)
    for _, object in ipairs(player.objects) do
      amount = amount - object.vars.lent
    end
    return amount
  end,
}
