//! Rules made up at random, from the productions in `grammar.txt`.

pub const GRAMMAR: &str = include_str!("grammar.txt");

/// Beyond this depth only a symbol's first few productions are used, which lead to an end.
const MAX_DEPTH: usize = 4;
const ENDINGS: usize = 3;

fn productions(symbol: char) -> Vec<&'static str> {
    let heading = format!("[{symbol}]");
    let lines = GRAMMAR
        .lines()
        .skip_while(|line| !line.starts_with(&heading))
        .skip(1);
    lines.take_while(|line| !line.is_empty()).collect()
}

/// Replaces each `$X` by a production of `X`. `choose` picks a number below the one that it is given.
pub fn expand(template: &str, choose: &mut dyn FnMut(usize) -> usize) -> String {
    expand_at(template, 0, choose)
}

fn expand_at(template: &str, depth: usize, choose: &mut dyn FnMut(usize) -> usize) -> String {
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (symbol, rest) = part.split_at(1);
        let symbol = symbol.chars().next().unwrap_or_default();
        let all = productions(symbol);
        match symbol {
            // A whole file is all its lines, and one that begins with `?` is there half of the time.
            'G' | 'H' => {
                for line in all {
                    if !line.starts_with('?') || choose(2) == 0 {
                        text += &expand_at(line.trim_start_matches('?'), depth, choose);
                        text += "\n";
                    }
                }
            }
            _ => {
                let count = if depth < MAX_DEPTH {
                    all.len()
                } else {
                    ENDINGS.min(all.len())
                };
                text += &expand_at(all[choose(count)], depth + 1, choose);
            }
        }
        text += rest;
    }
    text
}
