//! Marking where a script only compares a sum, as in `player.cash >= 100`. A sum seldom recurs, but
//! the outcome of comparing it does, so the memo records the outcome.

use full_moon::ast::{BinOp, Expression, Index, Prefix, Suffix, Var};
use full_moon::node::Node;

use crate::internal::lua::runtime::fact::SumField;
use crate::internal::lua::runtime::raw::{AGAINST, MARK};
use crate::internal::words::Word;

/// What to insert where, to make that `__compared_cash[player].cash >= __compared_against[100]`.
/// Each of the two marks gives its key back, and takes no step of the budget.
pub fn marks(expression: &Expression) -> Option<[(usize, String); 4]> {
    use BinOp::{GreaterThan, GreaterThanEqual, LessThan, LessThanEqual, TildeEqual, TwoEqual};
    let Expression::BinaryOperator { lhs, binop, rhs } = expression else {
        return None;
    };
    let Expression::Var(Var::Expression(path)) = &**lhs else {
        return None;
    };
    let (Prefix::Name(first), Suffix::Index(Index::Dot { dot, name })) =
        (path.prefix(), path.suffixes().last()?)
    else {
        return None;
    };
    let compares = matches!(
        binop,
        GreaterThan(_)
            | GreaterThanEqual(_)
            | LessThan(_)
            | LessThanEqual(_)
            | TildeEqual(_)
            | TwoEqual(_)
    );
    let field = name.token().to_string();
    if !(compares && SumField::words().any(|sum| sum == field) && is_arithmetic(rhs)) {
        return None;
    }
    Some([
        (
            first.token().start_position().bytes(),
            format!(" {MARK}{field}["),
        ),
        (dot.token().start_position().bytes(), "]".into()),
        (
            binop.token().token().end_position().bytes(),
            format!(" {AGAINST}["),
        ),
        (
            rhs.tokens()
                .map(|token| token.token().end_position().bytes())
                .max()?,
            " ] ".into(),
        ),
    ])
}

/// Whether it is beyond doubt where the operand ends.
fn is_arithmetic(operand: &Expression) -> bool {
    match operand {
        Expression::BinaryOperator { lhs, rhs, .. } => is_arithmetic(lhs) && is_arithmetic(rhs),
        Expression::Number(_)
        | Expression::Var(_)
        | Expression::FunctionCall(_)
        | Expression::Parentheses { .. } => true,
        _ => false,
    }
}
