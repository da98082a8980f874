local COMPANIES = { "oil", "rail", "tech" }
local RISK = { oil = 2, rail = 1, tech = 3 } -- how many swings a step of the die is worth
local PAR = 100 -- the first price, to which prices drift back
local FLOOR = 10

local function portfolio(game, player)
  local sum = 0
  for company, count in pairs(player.vars.shares) do
    sum += count * game.vars.price[company]
  end
  return sum
end

local function price_list(game)
  local price = game.vars.price
  return {
    en = "Oil {oil}, Rail {rail}, Tech {tech}.",
    bg = "Петрол {oil}, Релси {rail}, Техника {tech}.",
    oil = price.oil, rail = price.rail, tech = price.tech,
  }
end

local function pay_dividend(game, player, square)
  local dividend = portfolio(game, player) * game.params.dividend // 100
  if square == player.home and dividend > 0 then
    game:say({ en = "{who} earns a dividend.", bg = "{who} взима дивидент.", who = player })
    player:collect(dividend)
  end
end

-- Each company has a die of its own, whose middle face leaves only the drift.
local function die_of(company)
  return {
    sides = 5,
    log = false,
    on_result = function(game, _, face)
      local price = game.vars.price
      local drift = (PAR - price[company]) // 10
      local swing = math.round((face - 3) * RISK[company] * game.params.swing)
      price[company] = math.max(FLOOR, price[company] + drift + swing)
      if company == COMPANIES[#COMPANIES] then
        game:say({ en = "Shares: {prices}", bg = "Акции: {prices}", prices = price_list(game) })
      end
    end,
  }
end

local ORDER = {
  {
    name = "company",
    options = COMPANIES,
    prompt = function(game)
      return { en = "Which company? {prices}", bg = "Коя компания? {prices}", prices = price_list(game) }
    end,
  },
  { name = "count", range = { min = 1, max = 10 }, prompt = { en = "How many shares?", bg = "Колко акции?" } },
}

---@type europoly.Rule
return {
  about = {
    en = "Before a throw you may buy or sell shares. Prices move each round, and shares pay a dividend at your Start.",
    bg = "Преди хвърляне може да купуваш и продаваш акции. Цените се менят всеки кръг, а на Старта си имаш дивидент.",
  },
  params = {
    swing = { default = 5, about = { en = "least swing of a price", bg = "най-малък скок на цена" } },
    dividend = { default = 5, about = { en = "dividend, in %", bg = "дивидент, в %" } },
    most = { default = 5, about = { en = "most shares of a company", bg = "най-много акции от компания" } },
  },
  vars = { price = { oil = PAR, rail = PAR, tech = PAR } },
  player_vars = { shares = { oil = 0, rail = 0, tech = 0 } },
  words = {
    price = { en = "share prices", bg = "цени на акциите" },
    shares = { en = "shares", bg = "акции" },
    oil = { en = "Oil", bg = "Петрол" },
    rail = { en = "Rail", bg = "Релси" },
    tech = { en = "Tech", bg = "Техника" },
    buy_shares = { en = "buy shares", bg = "купи акции" },
    sell_shares = { en = "sell shares", bg = "продай акции" },
    company = { en = "company", bg = "компания" },
    count = { en = "how many", bg = "брой" },
  },

  dice = { oil = die_of("oil"), rail = die_of("rail"), tech = die_of("tech") },

  on_round = function(game)
    for _, company in ipairs(COMPANIES) do
      game:roll(company)
    end
  end,

  actions = {
    buy_shares = {
      args = ORDER,
      when = function(game, player, args)
        if not args.company then
          return true
        end
        local count = args.count or 1
        return player.vars.shares[args.company] + count <= game.params.most
          and count * game.vars.price[args.company] <= player.cash
      end,
      log = { en = "{player} buys shares: {company} × {count}.", bg = "{player} купува акции: {company} × {count}." },
      on_use = function(game, player, args)
        player:pay(args.count * game.vars.price[args.company])
        player.vars.shares[args.company] += args.count
      end,
      advice = function(game, player) -- Spare cash goes into what is cheap.
        for company, price in pairs(game.vars.price) do
          local count = math.min((player.cash - 400) // price, game.params.most - player.vars.shares[company])
          if price <= 0.85 * PAR and count >= 1 then
            return { company = company, count = count }
          end
        end
      end,
    },

    sell_shares = {
      args = ORDER,
      when = function(game, player, args)
        return not args.company or player.vars.shares[args.company] >= (args.count or 1)
      end,
      log = { en = "{player} sells shares: {company} × {count}.", bg = "{player} продава акции: {company} × {count}." },
      on_use = function(game, player, args)
        player:collect(args.count * game.vars.price[args.company])
        player.vars.shares[args.company] -= args.count
      end,
      advice = function(game, player)
        for company, count in pairs(player.vars.shares) do
          if game.vars.price[company] >= 1.1 * PAR and count > 0 then
            return { company = company, count = count }
          end
        end
      end,
    },
  },

  on_pass = pay_dividend,
  on_land = pay_dividend,

  on_short = function(game, player) -- The broker sells all your shares before any object goes.
    player:collect(portfolio(game, player))
    player.vars.shares = { oil = 0, rail = 0, tech = 0 }
  end,

  worth = function(game, player, amount)
    return amount + portfolio(game, player)
  end,
}
