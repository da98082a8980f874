//! Rules made up at random, to test that remembering calls changes nothing.

use std::sync::Arc;

use super::{
    FromLuaRules, LuaRules, SHIPPED_RULES, Script, ScriptKind, ScriptText, Vm, script::LIBRARY,
};
use crate::Result;
use crate::internal::chance::{Run, Stream};
use crate::internal::edition::Edition;
use crate::internal::engine::{Event, Hook, Listener, RuleStorage, Text};
use crate::internal::heuristics::{buyer_move, random_move};
use crate::internal::nouns::{RuleId, Seat};
use crate::internal::playout::{Observer, play_out};

/// Each `$X` stands for one of the phrases under `X`: a number, a player, an object, a test, or a
/// statement that reads or does. In every function `p` is a player, `o` an object and `n` a number.
const GRAMMAR: [(char, &str); 6] = [
    (
        'N',
        "n; 1; 50; game.round; game.params.k; game.vars.a; $P.vars.b; $O.vars.c; $P.cash; $P.worth; $P.square.index;
         $P.eurobank; $P.skips; #$P.objects; $P.index; $P.secrets.s or 0; $O.fee; $O.level; $O.price; ($N) + ($N);
         ($N) // 100; ($N) % 3; game:worth($P); game:price($P, $O); select(2, pcall(game.fee, game, $P, $O)) == 0 and 1 or 2",
    ),
    ('P', "p; p; p; p.next; (game.current or p); ($O.owner or p); game.players[1]"),
    ('O', "o; o; game.objects[2]; ($P.objects[1] or o); ($P.square.object or o)"),
    ('T', "($N) > ($N); $P.cash >= $N; $P.worth > 900 + $N; game.round ~= 3; p.cash < p.next.cash; p.cash >= n / 3;
        p.cash == ($T and 1000); p.worth < (pcall(function() return p.cash > 1 + p.cash % 2 + {} end) and 1 or 999); ($N) % 2 == 0; $P.vars.f; $P.bankrupt; $P == $P; $O.owner; game:can_buy($P, $O); not ($T)"),
    (
        'R',
        "local _ = $N; if $T then $R else $R end; print($N, $P); for _, p in ipairs(game.players) do $R end;
         if game.round == 9 and $T then $F end; pcall(function() game.vars.a = $N end)",
    ),
    (
        'D',
        "$R; if $T then $D end; if $T then $D else $D end; $D $D; game.vars.a = ($N) % 7; do $P.vars.b = ($N) % 5 end;
         do $O.vars.c += 1 end; do $P.vars.f = not $P.vars.f end; do $P:collect(($N) % 100) end; game:say(`{$N}`);
         do $P:tell('psst') end; if game.round % 4 == 0 and $T then $E end",
    ),
];
const FAULTS: &str = "error('mine'); while true do end; local _ = p.cahs; local _ = {} + 1";
const EFFECTS: &str = "p:pay(($N) % 90, $P); p:move(($N) % 4); p:take($O); o:release(); p:skip(1); p:roll('omen');
    p:ask('pick', { object = $O, amount = ($N) % 500 }); game:ask_all('guess', { max = 3 + ($N) % 5 }); game:finish($P)";

const RULE: &str = "local function none(game) return game.players[1], game.objects[1], 0 end
return { params = { k = 3 }, vars = { a = 0 }, player_vars = { b = 1, f = false }, object_vars = { c = 0 },
secrets = { s = 3 },
dice = { omen = { sides = 3, on_result = function(game, p, n) local _, o = none(game) $D end } },
choices = {
  pick = { options = { 'a', 'b' },
    advice = function(game, p, step) local o, n = step.object, step.amount $R return ($T) and 'a' or 'b' end,
    on_answer = function(game, p, option, step) local o, n = step.object, step.amount if option == 'a' then $D end end },
  guess = { range = { min = 0, max = 9 }, on_answers = function(game, all) local p, o = none(game) local n = all.red or 0 $D end } },
actions = { use = { options = { 1, 2 },
  when = function(game, p, n) local _, o = none(game) return game.round % 3 == 0 and ($T) end,
  on_use = function(game, p, n) local _, o = none(game) $D end } },";
const HOOKS: [&str; 9] = [
    "on_turn = function(game, p) local _, o, n = none(game) $D end,",
    "on_turn_end = function(game) local p, o, n = none(game) $D end,",
    "on_land = function(game, p, at) local o, n = at.object or game.objects[1], at.index $D return not ($T and $T) end,",
    "on_short = function(game, p, n) local _, o = none(game) $D end,",
    "on_decline = function(game, p, o) local n = 2 $D end,",
    "can_buy = function(game, p, o) return p.cash % 7 ~= o.vars.c % 3 + 1 end,",
    "fee = function(game, p, o, n) $R return ($N) % 400 end,",
    "price = function(game, p, o, n) return n + p.vars.b * game.vars.a end,",
    "worth = function(game, p, n) return n + p.vars.b end,",
];

fn expand(template: &str, depth: usize, stream: &mut Stream) -> String {
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let all = GRAMMAR
            .into_iter()
            .chain([('F', FAULTS), ('E', EFFECTS)])
            .find(|it| part.starts_with(it.0));
        let phrases = Vec::from_iter(all.unwrap().1.split(';'));
        // The first phrases lead to an end.
        text += expand(
            phrases[stream.below(if depth < 5 { phrases.len() } else { 1 })],
            depth + 1,
            stream,
        )
        .trim();
        text += &part[1..];
    }
    text
}

fn random_rule(stream: &mut Stream) -> Arc<Script> {
    let hooks = Vec::from_iter(HOOKS.into_iter().filter(|_| stream.below(2) == 0)).join("\n");
    let source = expand(&format!("{RULE}\n{hooks} }}"), 0, stream);
    let origin = "made.lua".into();
    let name = "made".into();
    let modules = Default::default();
    let text = ScriptText {
        origin,
        name,
        source: source.clone(),
        library: LIBRARY,
        modules,
    };
    Script::new(text, true).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

impl Listener for Vec<String> {
    fn on_event(&mut self, event: Event) {
        self.push(format!("{event:?}"));
    }

    fn on_speech(&mut self, rule: Option<RuleId>, to: Option<Seat>, text: &Text) {
        self.push(format!("{rule:?} {to:?} {text:?}"));
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        self.push(format!("{rule:?} {hook:?}"));
    }
}

impl Observer<Vm> for Vec<String> {
    fn listener(&mut self) -> impl Listener {
        self
    }
}

fn play(vm: &Vm, game: u64, told: &mut Vec<String>) -> Result<()> {
    let mut run = Run::new(vm, 1, game, told)?;
    let decide = |run: &Run<RuleStorage>, _| {
        if run.decisions.is_multiple_of(3) {
            return Ok(random_move(
                run.position().legal_decisions(),
                run.bot_seed(),
            ));
        }
        buyer_move(vm, run.state.view())
    };
    play_out(vm, &mut run, decide, told)?;
    told.push(format!("{:?}", run.state));
    Ok(())
}

#[test]
fn remembered_calls_do_what_plain_ones_do() {
    let mut ended = 0;
    let mut failed = 0;
    for seed in 0..60 {
        let stream = &mut Stream::new(seed);
        let shipped = Script::find(
            ScriptKind::Rule,
            SHIPPED_RULES[seed as usize % SHIPPED_RULES.len()].0,
        )
        .unwrap();
        let players = if shipped.name() == "teams" {
            4
        } else {
            2 + stream.below(3)
        };
        let edition = Edition::load("investor", &[]).unwrap();
        let scripts = vec![random_rule(stream), shipped];
        let lua_rules = LuaRules::new(edition, players, Some(12), scripts, &[]).unwrap();
        let fast = Vm::open(&lua_rules).unwrap();
        let mut plain = Vm::open(&lua_rules).unwrap();
        plain.number = None;
        // Games come again, so that even the longest paths are remembered.
        for game in (0..24).map(|count| count % 4 * (1 + count / 20)) {
            let [fast, plain] = [&fast, &plain].map(|vm| {
                let mut told = Vec::new();
                (
                    play(vm, game, &mut told).map_err(|error| error.to_string()),
                    told,
                )
            });
            assert!(
                fast == plain,
                "seed {seed}, game {game}:\n{}",
                lua_rules.scripts[0].text.source
            );
            *if fast.0.is_ok() {
                &mut ended
            } else {
                &mut failed
            } += 1;
            if fast.0.is_err_and(|error| error.contains("endless")) {
                break;
            }
        }
    }
    assert!(
        ended > 500 && failed > 50,
        "{ended} games ended and {failed} failed"
    );
}
