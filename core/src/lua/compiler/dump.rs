//! A function as each stage of the compiler leaves it.

use super::back::assembly;
use super::specialise::specialise;
use super::{Programs, Routine, passes};
use crate::internal::engine::Argument;
use crate::internal::words::words;

words! {
    pub enum Stage { Bytecode "bytecode", Specialised "specialised", Optimised "optimised", Native "native" }
}

impl Programs {
    /// `arguments` are those of any call of it.
    pub fn dump(&self, routine: Routine, arguments: &[Argument], stage: Stage) -> String {
        if stage == Stage::Bytecode {
            let decoded = routine.decoded(&self.ruleset, &self.images);
            return decoded
                .map(|(_, function)| function.to_string())
                .unwrap_or_default();
        }
        let mut residual = match specialise(self.subject(routine, arguments)) {
            Ok(residual) => residual,
            Err(reason) => return format!("not compiled: {reason}\n"),
        };
        if stage != Stage::Specialised {
            passes::optimise(&mut residual.graph);
        }
        if stage == Stage::Native {
            let (data, _) = passes::pool_numbers(&mut residual.graph);
            return assembly(&residual.graph, data.len())
                .unwrap_or("there is no machine code for it here\n".into());
        }
        let mut text = residual.graph.to_string();
        for (index, reason) in residual.reasons.iter().enumerate() {
            text = text.replace(&format!("GiveUp({index})"), &format!("GiveUp at {reason}"));
            if text.contains(&format!("Guard({index})")) {
                text += &format!("Guard({index}) gives up at {reason}\n");
            }
        }
        text
    }
}
