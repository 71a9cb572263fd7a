//! Expressions that are asked along with a model, and may use its names.

use fewest_search::Limits;

use crate::Error;
use crate::compile::Backend;
use crate::family::Family;
use crate::lang;
use crate::lang::interpret::Machine;
use crate::lang::ir::Sequence;
use crate::lang::literal::Literal;
use crate::lang::load::{Given, Query, Task};
use crate::model::{Model, written};
use crate::solver::Solver;

impl Model {
    /// Loads a model as [`Model::load`] does, and gives the value of `expression`: of a constant, or else at the first
    /// start.
    ///
    /// ```
    /// use fewest_rules::{Literal, Model};
    ///
    /// let text = "param top = 9\nstate n: 0..=top = 2";
    /// assert_eq!(Model::evaluate("n.few", text, &[], "top * n", &Default::default())?, Literal::Int(18));
    /// # Ok::<(), fewest_rules::Error>(())
    /// ```
    pub fn evaluate(
        name: &str,
        text: &str,
        settings: &[(&str, &str)],
        expression: &str,
        limits: &Limits,
    ) -> Result<Literal, Error> {
        Self::evaluate_given(name, text, &written(settings), expression, limits)
    }

    /// The same, with settings that may also be values.
    #[doc(hidden)]
    pub fn evaluate_given(
        name: &str,
        text: &str,
        settings: &[(&str, Given)],
        expression: &str,
        limits: &Limits,
    ) -> Result<Literal, Error> {
        let task = Task::Ask(Query { text: expression, parameter: None, open: &[] });
        let model = Self::load_with(name, text, (settings, &Default::default()), task, limits)?;
        let Some(Sequence::Array(expr)) = &model.program.query else { unreachable!("loading has checked it") };
        let solver = Solver::new(&model, Backend::Interpreter, limits)?;
        let (rules, mut first) = (&solver.rules, None);
        if let Some(value) = expr.value() {
            let leased = rules.limits.budget().lease().grow(Literal::bytes(value, &expr.ty));
            return leased.map(|()| Literal::new(value, &expr.ty)).map_err(|reason| model.error(reason.into()));
        }
        let visited = rules.each_start(|words| {
            first = Some(Machine::new(&rules.limits).value_in(rules.program, expr, words));
            Err(lang::Error::already_reported())
        });
        let none = || visited.and(Err(lang::Error::plain("the model has no start state to work this out in")));
        first.unwrap_or_else(none).map_err(|error| model.error(error))
    }

    /// A setting for `parameter` from each element of `sequence`, which may use the names that stand before that
    /// parameter. The rest is as for [`Model::load`].
    ///
    /// ```
    /// let text = "param most = 3\nparam n = 1";
    /// let cases = fewest_rules::Model::cases("n.few", text, &[], "n", "1..=most", &Default::default())?;
    /// assert_eq!(Vec::from_iter(cases), ["1", "2", "3"]);
    /// # Ok::<(), fewest_rules::Error>(())
    /// ```
    pub fn cases(
        name: &str,
        text: &str,
        settings: &[(&str, &str)],
        parameter: &str,
        sequence: &str,
        limits: &Limits,
    ) -> Result<impl Iterator<Item = String> + use<>, Error> {
        Family::new(name, text, settings, &Default::default(), &[parameter]).values(&[], sequence, limits)
    }
}
