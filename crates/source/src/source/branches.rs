//! Describes each place where control can go two ways: what decides it, and what each way does.

use syn::{BinOp, Expr, ExprIf, LocalInit, Pat, Stmt, UnOp};

use super::gates;
use super::predicate::Gate;
use super::token::{Bytes, bytes};

/// The choices in one file.
#[derive(Default)]
pub struct Branches {
    pub branches: Vec<Branch>,
    /// Each condition, with the code that runs when it holds, if there is such a block.
    pub conditions: Vec<(Condition, Option<Bytes>)>,
    /// What follows `&&` or `||`.
    pub right_operands: Vec<Bytes>,
    /// Their bodies.
    pub closures: Vec<Bytes>,
    pub loops: Vec<Bytes>,
    /// The ways that depend on the build, as those of `if cfg!(..)` do.
    pub gates: Vec<Gate>,
}

/// Code that runs only when a condition comes out one way.
pub struct Branch {
    /// The parts of the source that decide. The last is the one to show.
    pub condition: Vec<Bytes>,
    pub body: Bytes,
    /// The body, with its pattern if it has one.
    pub extent: Bytes,
    /// Whether all that it does is to fail.
    pub error_exit: bool,
    /// Whether it needs two values to be equal, which chance seldom brings about.
    pub needs_equality: bool,
}

/// A Boolean expression, split where it short-circuits.
pub enum Condition {
    Or(Box<[Condition; 2]>),
    And(Box<[Condition; 2]>),
    Not(Box<Condition>),
    Operand {
        bytes: Bytes,
        /// The outcome that means that two values are equal, if this is such a comparison.
        equal_when: Option<bool>,
    },
}

impl Condition {
    fn of(expr: &Expr) -> Condition {
        let operand = |equal_when| Condition::Operand { bytes: bytes(expr), equal_when };
        match expr {
            Expr::Paren(inner) => Condition::of(&inner.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                Condition::Not(Box::new(Condition::of(&unary.expr)))
            }
            Expr::Binary(binary) => {
                let sides = || Box::new([Condition::of(&binary.left), Condition::of(&binary.right)]);
                match binary.op {
                    BinOp::Or(_) => Condition::Or(sides()),
                    BinOp::And(_) => Condition::And(sides()),
                    BinOp::Eq(_) => operand(Some(true)),
                    BinOp::Ne(_) => operand(Some(false)),
                    _ => operand(None),
                }
            }
            Expr::Let(binding) => operand(names_a_value(&binding.pat).then_some(true)),
            _ => operand(None),
        }
    }

    /// The operand that is evaluated first, and so as often as the whole.
    pub fn first(&self) -> &Bytes {
        match self {
            Condition::Or(sides) | Condition::And(sides) => sides[0].first(),
            Condition::Not(inner) => inner.first(),
            Condition::Operand { bytes, .. } => bytes,
        }
    }

    fn needs_equality(&self, outcome: bool) -> bool {
        match self {
            Condition::Or(sides) | Condition::And(sides) => {
                sides.iter().any(|side| side.needs_equality(outcome))
            }
            Condition::Not(inner) => inner.needs_equality(!outcome),
            Condition::Operand { equal_when, .. } => *equal_when == Some(outcome),
        }
    }
}

impl Branches {
    pub(super) fn note_branches(&mut self, expr: &Expr) {
        if matches!(expr, Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_)) {
            self.loops.push(bytes(expr));
        }
        match expr {
            Expr::If(choice) => {
                let then = bytes(&choice.then_branch);
                self.decided_by(&choice.cond, true, then.clone(), block_fails(&choice.then_branch.stmts));
                if let Some((_, otherwise)) = &choice.else_branch {
                    self.decided_by(&choice.cond, false, bytes(otherwise), fails(otherwise));
                }
                self.conditions.push((Condition::of(&choice.cond), Some(then)));
            }
            Expr::While(repeat) => {
                self.decided_by(&repeat.cond, true, bytes(&repeat.body), false);
                self.conditions.push((Condition::of(&repeat.cond), None));
            }
            Expr::ForLoop(repeat) => {
                self.branch(vec![bytes(&repeat.expr)], bytes(&repeat.body), false, false)
            }
            Expr::Match(choice) => {
                let subject = bytes(&choice.expr);
                for arm in &choice.arms {
                    let (pattern, body) = (bytes(&arm.pat), bytes(&arm.body));
                    match &arm.pat {
                        Pat::Guard(guarded) => self.gate(&guarded.guard, true, body.clone()),
                        Pat::Lit(syn::ExprLit { lit: syn::Lit::Bool(outcome), .. }) => {
                            self.gate(&choice.expr, outcome.value, body.clone())
                        }
                        _ => {}
                    }
                    if let Pat::Guard(guarded) = &arm.pat {
                        self.conditions.push((Condition::of(&guarded.guard), None));
                    }
                    self.branches.push(Branch {
                        extent: pattern.start..body.end,
                        condition: vec![subject.clone(), pattern],
                        body,
                        error_exit: fails(&arm.body),
                        needs_equality: names_a_value(&arm.pat),
                    });
                }
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.conditions.push((Condition::of(expr), None));
                self.right_operands.push(bytes(&binary.right));
                self.gate(&binary.left, matches!(binary.op, BinOp::And(_)), bytes(&binary.right));
            }
            Expr::Closure(closure) => self.closures.push(bytes(&closure.body)),
            // The receiver decides whether the closure runs, as with `then` and `unwrap_or_else`.
            Expr::MethodCall(call) => {
                for argument in &call.args {
                    if let Expr::Closure(closure) = argument {
                        let makes_error = call.method == "map_err" || call.method == "ok_or_else";
                        self.decided_by(
                            &call.receiver,
                            true,
                            bytes(&closure.body),
                            makes_error || fails(&closure.body),
                        );
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn note_let(&mut self, pattern: &Pat, init: &LocalInit) {
        if let Some((_, otherwise)) = &init.diverge {
            let condition = bytes(pattern).start..bytes(&init.expr).end;
            self.branch(vec![condition], bytes(otherwise), fails(otherwise), false);
        }
    }

    /// What follows `if c { return x }` is its `else`.
    pub(super) fn note_early_exits(&mut self, statements: &[Stmt]) {
        let mut end = None;
        for (at, pair) in statements.windows(2).enumerate() {
            if let Stmt::Expr(Expr::If(ExprIf { cond, then_branch, else_branch: None, .. }), _) = &pair[0]
                && let Some(Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _)) =
                    then_branch.stmts.last()
            {
                let end = *end.get_or_insert_with(|| bytes(&statements[statements.len() - 1]).end);
                self.decided_by(cond, false, bytes(&pair[1]).start..end, block_fails(&statements[at + 1..]));
            }
        }
    }

    fn decided_by(&mut self, condition: &Expr, outcome: bool, body: Bytes, error_exit: bool) {
        let needs_equality = Condition::of(condition).needs_equality(outcome);
        self.gate(condition, outcome, body.clone());
        self.branch(vec![bytes(condition)], body, error_exit, needs_equality);
    }

    fn gate(&mut self, condition: &Expr, outcome: bool, bytes: Bytes) {
        self.gates.extend(gates::of_branch(condition, outcome).map(|predicate| Gate { bytes, predicate }));
    }

    fn branch(&mut self, condition: Vec<Bytes>, body: Bytes, error_exit: bool, needs_equality: bool) {
        self.branches.push(Branch { condition, extent: body.clone(), body, error_exit, needs_equality });
    }
}

/// Whether a pattern compares with a particular value, and doesn't only take a shape apart.
fn names_a_value(pattern: &Pat) -> bool {
    match pattern {
        Pat::Lit(_) => true,
        Pat::Guard(guarded) => {
            names_a_value(&guarded.pat) || Condition::of(&guarded.guard).needs_equality(true)
        }
        Pat::Or(pattern) => pattern.cases.iter().all(names_a_value),
        Pat::Reference(pattern) => names_a_value(&pattern.pat),
        Pat::Slice(pattern) => pattern.elems.iter().any(names_a_value),
        Pat::Tuple(pattern) => pattern.elems.iter().any(names_a_value),
        Pat::TupleStruct(pattern) => pattern.elems.iter().any(names_a_value),
        _ => false,
    }
}

/// Whether a block at most prepares an error, and then fails with it.
fn block_fails(statements: &[Stmt]) -> bool {
    match statements.iter().find(|statement| !matches!(statement, Stmt::Local(_))) {
        Some(Stmt::Expr(expr, _)) => fails(expr),
        Some(Stmt::Macro(statement)) => panics(&statement.mac),
        _ => false,
    }
}

fn fails(expr: &Expr) -> bool {
    match expr {
        Expr::Block(block) => block_fails(&block.block.stmts),
        Expr::Return(exit) => exit.expr.as_deref().is_some_and(fails),
        Expr::Try(attempt) => fails(&attempt.expr),
        Expr::Call(call) => fails(&call.func),
        Expr::Path(name) => ends_in(&name.path, &["Err", "None"]),
        Expr::Macro(call) => panics(&call.mac),
        _ => false,
    }
}

fn panics(call: &syn::Macro) -> bool {
    ends_in(
        &call.path,
        &["panic", "unreachable", "unimplemented", "todo", "assert", "assert_eq", "assert_ne"],
    )
}

fn ends_in(path: &syn::Path, names: &[&str]) -> bool {
    path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}
