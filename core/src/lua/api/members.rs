//! The fields and methods of each thing that scripts see.

use mlua::{Result, Value};

use crate::internal::lua::values::no_such;
use crate::internal::words::{Word, words};

words! {
    pub enum Shape { Game "game", Player "player", Object "object", Square "square", Card "card", Step "step" }

    pub enum GameField {
        Round "round", Current "current", Players "players", Objects "objects", Params "params", Vars "vars",
    }
    pub enum GameMethod {
        Player "player", Object "object", Square "square", CanBuy "can_buy", Fee "fee", Price "price", Worth "worth",
        Rule "rule", Roll "roll", AskAll "ask_all", Finish "finish", Say "say",
    }
    pub enum PlayerField {
        Index "index", Colour "colour", Cash "cash", Worth "worth", Square "square", Eurobank "eurobank",
        Skips "skips", Bankrupt "bankrupt", Objects "objects", Next "next", Vars "vars", Secrets "secrets",
        Home "home", Hand "hand", HandSize "hand_size", Kept "kept",
    }
    pub enum PlayerMethod {
        Collect "collect", Pay "pay", Move "move", GoTo "go_to", Draw "draw", Skip "skip", ExtraTurn "extra_turn",
        Take "take", Ask "ask", Roll "roll", Reveal "reveal", Tell "tell", Discard "discard", Give "give", Rule "rule",
    }
    pub enum ObjectField {
        Index "index", Id "id", Price "price", Fee "fee", Level "level", Owner "owner", Square "square", Vars "vars",
        Group "group", Levels "levels", Costs "costs", Peers "peers",
    }
    pub enum ObjectMethod { Release "release", SetLevel "set_level", Rule "rule" }
    pub enum SquareField { Index "index", Id "id", Kind "kind", Object "object" }
    pub enum CardField { Id "id", Deck "deck", Effect "effect", Amount "amount" }
    pub enum StepField {
        Kind "kind", Moves "moves", Object "object", Amount "amount", Advice "advice", Min "min", Max "max",
        Args "args",
    }
}

impl Shape {
    /// The names of its fields, and of its methods.
    pub fn members(self) -> [Vec<&'static str>; 2] {
        match self {
            Self::Game => [GameField::words().collect(), GameMethod::words().collect()],
            Self::Player => [
                PlayerField::words().collect(),
                PlayerMethod::words().collect(),
            ],
            Self::Object => [
                ObjectField::words().collect(),
                ObjectMethod::words().collect(),
            ],
            Self::Square => [SquareField::words().collect(), Vec::new()],
            Self::Card => [CardField::words().collect(), Vec::new()],
            Self::Step => [StepField::words().collect(), Vec::new()],
        }
    }

    /// What a key gives that is neither in the table nor a fact: nil for one of its fields `F`, and
    /// else an error.
    pub fn absent<F: Word>(self, key: &Value) -> Result<Value> {
        let is_field = key
            .as_string()
            .is_some_and(|key| F::words().any(|field| *key == field));
        if is_field {
            return Ok(Value::Nil);
        }
        Err(no_such(
            &format!("field of {}", self.word()),
            key,
            self.members().concat(),
        ))
    }
}
