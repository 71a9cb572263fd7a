//! Every built-in name. The checker and folding work from these tables, and each back end matches on what they declare
//! without a catch-all, so a built-in that one of them lacks does not compile.

use crate::lang::diagnostic::Result;
use crate::lang::types::Type::{self, Bool, Char, Int};

/// What is known of a built-in's result before it runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gives {
    Scalar,
    /// A flat array of this length.
    Row(usize),
    /// The elements of its first operand, in another order.
    Reordering,
    /// Something to loop over, which is not a value.
    Sequence,
    /// Rows that each have the elements of its first operand. How many depends on those.
    Orderings,
    /// An array whose lengths depend on its operands, so those must be constant.
    Constant,
    /// What a file holds, which is its first operand. That too must be constant.
    Data,
}

/// What [`Builtin`] needs to know of its operands.
pub(crate) trait Typed {
    fn ty(&self) -> &Type;
}

/// Gives the next operand of a call, which must have one of the types that it is shown.
type Operands<'o, E> = dyn FnMut(&[Type]) -> Result<E> + 'o;

/// An operand has one type, or one of a list. A type may name the operands before it.
macro_rules! builtins {
    ($($variant:ident $name:literal ($($operand:ident: $wanted:expr),+) -> $result:expr, $gives:expr;)*) => {
        /// A call of a function that evaluates all its operands first, in their order.
        #[derive(Clone, Debug)]
        pub(crate) enum Builtin<E> {
            $($variant { $($operand: E),+ },)*
        }

        /// Each function's name, how many operands it takes, and what it gives.
        pub(crate) const FUNCTIONS: &[(&str, usize, Gives)] = &[$(($name, [$(stringify!($operand)),+].len(), $gives)),*];

        impl<E: Typed> Builtin<E> {
            /// The call of the function `name`, if there is one, and the type of its result.
            pub(crate) fn call(name: &str, next: &mut Operands<E>) -> Result<Option<(Self, Type)>> {
                // A closure for each, since one unoptimised frame for all would be huge, and calls nest.
                let call: fn(&mut Operands<E>) -> Result<(Self, Type)> = match name {
                    $($name => |next| {
                        $(let $operand = next($wanted.as_ref())?;)+
                        let result = $result;
                        Ok((Self::$variant { $($operand),+ }, result))
                    },)*
                    _ => return Ok(None),
                };
                call(next).map(Some)
            }

            pub(crate) fn gives(&self) -> Gives {
                match self {
                    $(Self::$variant { .. } => $gives,)*
                }
            }

            pub(crate) fn operands(&self) -> Vec<&E> {
                match self {
                    $(Self::$variant { $($operand),+ } => vec![$($operand),+],)*
                }
            }

            pub(crate) fn try_map(&self, change: impl FnMut(&E) -> Result<E>) -> Result<Self> {
                let mut changed = self.operands().into_iter().map(change).collect::<Result<Vec<_>>>()?.into_iter();
                let mut next = || changed.next().expect("each operand has been changed");
                Ok(match self {
                    $(Self::$variant { .. } => Self::$variant { $($operand: next()),+ },)*
                })
            }
        }
    };
}

builtins! {
    Abs "abs" (number: Int) -> Int, Gives::Scalar;
    Gcd "gcd" (left: Int, right: Int) -> Int, Gives::Scalar;
    Isqrt "isqrt" (number: Int) -> Int, Gives::Scalar;
    Popcount "popcount" (number: Int) -> Int, Gives::Scalar;
    IsPrime "is_prime" (number: Int) -> Bool, Gives::Scalar;
    PrimeFactors "prime_factors" (number: Int) -> Int.array(), Gives::Sequence;
    Divisors "divisors" (number: Int) -> Int.array(), Gives::Sequence;
    Len "len" (array: Type::any_array()) -> Int, Gives::Scalar;
    Reversed "reversed" (array: Type::any_array()) -> array.ty().clone(), Gives::Reordering;
    Sorted "sorted" (array: Type::any_array()) -> array.ty().clone(), Gives::Reordering;
    Permutations "permutations" (array: Type::any_array()) -> array.ty().array(), Gives::Orderings;
    Shuffled "shuffled" (array: Type::any_array(), seed: Int) -> array.ty().clone(), Gives::Constant;
    Randoms "randoms" (seed: Int, count: Int, below: Int) -> Int.array(), Gives::Constant;
    Find "find" (array: Type::any_array(), wanted: array.ty().element()) -> Int, Gives::Scalar;
    Locate "locate" (grid: Type::any_array().array(), wanted: grid.ty().element().element()) -> Int.array(), Gives::Row(2);
    Inside "inside" (grid: Type::any_array().array(), row: Int, column: Int) -> Bool, Gives::Scalar;
    Int "int" (value: [Bool, Char]) -> Int, Gives::Scalar;
    Ord "ord" (letter: Char) -> Int, Gives::Scalar;
    Chr "chr" (code: Int) -> Char, Gives::Scalar;
    Lines "lines" (text: Type::text()) -> Type::text().array(), Gives::Constant;
    Words "words" (text: Type::text()) -> Type::text().array(), Gives::Constant;
    Ints "ints" (text: Type::text()) -> Int.array(), Gives::Constant;
    Group "group" (rows: Int.array().array(), count: Int) -> Int.array().array().array(), Gives::Constant;
    Column "column" (rows: Type::any_array().array(), index: Int) -> rows.ty().element().clone(), Gives::Constant;
    Distinct "distinct" (array: Type::any_array()) -> array.ty().clone(), Gives::Constant;
    Distances "distances" (leaving: Int.array().array().array(), source: Int) -> Int.array(), Gives::Constant;
    Split "split" (text: Type::text(), separator: Type::text()) -> Type::text().array(), Gives::Constant;
    Join "join" (texts: Type::text().array(), separator: Type::text()) -> Type::text(), Gives::Constant;
    Trim "trim" (text: Type::text()) -> Type::text(), Gives::Constant;
    Replace "replace" (text: Type::text(), letters: Type::text(), by: Char) -> Type::text(), Gives::Constant;
    Lower "lower" (text: [Char, Type::text()]) -> text.ty().clone(), Gives::Constant;
    Upper "upper" (text: [Char, Type::text()]) -> text.ty().clone(), Gives::Constant;
    Text "text" (value: Type::Unknown) -> Type::text(), Gives::Constant;
    Pad "pad" (value: Type::Unknown, width: Int) -> Type::text(), Gives::Constant;
    Numbers "numbers" (text: Type::text()) -> Int.array(), Gives::Data;
    Table "table" (text: Type::text()) -> Int.array().array(), Gives::Data;
    TableLines "table_lines" (text: Type::text()) -> Int.array(), Gives::Data;
    ReadEdges "read_edges" (text: Type::text()) -> Int.array().array(), Gives::Data;
    ReadTwoWayEdges "read_two_way_edges" (text: Type::text()) -> Int.array().array(), Gives::Data;
    NodeNames "node_names" (text: Type::text()) -> Type::text().array(), Gives::Data;
    NodeNumber "node_number" (text: Type::text(), name: Type::text()) -> Int, Gives::Data;
    ReadGrid "read_grid" (text: Type::text(), letters: Type::text()) -> Type::text().array(), Gives::Data;
    ReadSquare "read_square" (text: Type::text(), letters: Type::text()) -> Type::text().array(), Gives::Data;
    ReadNumberGrid "read_number_grid" (text: Type::text()) -> Int.array().array(), Gives::Data;
    ReadTiles "read_tiles" (text: Type::text()) -> Int.array().array(), Gives::Data;
    ReadSokoban "read_sokoban" (text: Type::text()) -> Type::text().array().array(), Gives::Data;
    ReadCube "read_cube" (text: Type::text(), size: Int) -> Int.array().array(), Gives::Data;
    ReadTubes "read_tubes" (text: Type::text()) -> Type::text().array(), Gives::Data;
    ReadWords "read_words" (text: Type::text()) -> Type::text().array(), Gives::Data;
    Around "around" (height: Int, width: Int, row: Int, column: Int) -> Int.array().array().array(), Gives::Constant;
}

impl AsRef<[Type]> for Type {
    fn as_ref(&self) -> &[Type] {
        std::slice::from_ref(self)
    }
}

/// A function of a sequence or a generator, whose elements it evaluates only as far as it must.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reducer {
    All,
    Any,
    Count,
    Sum,
    Min,
    Max,
}

/// Each with the types of its elements and its result.
pub(crate) const REDUCERS: [(&str, Reducer, Type, Type); 6] = [
    ("all", Reducer::All, Bool, Bool),
    ("any", Reducer::Any, Bool, Bool),
    ("count", Reducer::Count, Bool, Int),
    ("sum", Reducer::Sum, Int, Int),
    ("min", Reducer::Min, Int, Int),
    ("max", Reducer::Max, Int, Int),
];

/// A statement that is written as a call, and changes a variable in place.
#[derive(Clone, Copy)]
pub(crate) enum InPlace {
    Swap,
    Reverse,
    Sort,
    Rotate,
    Push,
    Pop,
}

/// Each with how many arguments it takes.
pub(crate) const STATEMENTS: [(&str, InPlace, usize); 6] = [
    ("swap", InPlace::Swap, 2),
    ("reverse", InPlace::Reverse, 1),
    ("sort", InPlace::Sort, 1),
    ("rotate", InPlace::Rotate, 2),
    ("push", InPlace::Push, 2),
    ("pop", InPlace::Pop, 1),
];

/// The statements that take the parts of a text.
pub(crate) const ASSERT: &str = "assert";
pub(crate) const SPELL: &str = "spell";

/// The statement that says which way a move goes.
pub(crate) const HEADING: &str = "heading";

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    let functions = FUNCTIONS.iter().map(|entry| entry.0);
    functions
        .chain(REDUCERS.map(|entry| entry.0))
        .chain(STATEMENTS.map(|entry| entry.0))
        .chain([ASSERT, SPELL, HEADING])
}
