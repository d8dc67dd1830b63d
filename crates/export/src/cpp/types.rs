//! Static types, which only grow. Containers that may be one object share a cell, as in
//! Steensgaard's analysis; the cell has their items' type, and says how C++ must hold them.

use std::collections::HashMap;

/// Deeper types come from data that contains its own kind, such as a tree of tuples.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Type {
    /// No value has been seen yet.
    #[default]
    Unknown,
    None,
    Bool,
    Int,
    /// An `Int` in C++, which cannot be printed.
    BoolOrInt,
    Float,
    /// An int or a float.
    Number,
    /// A string of one ASCII character.
    Char,
    Str,
    /// A string that may not be ASCII, so that its bytes are not its characters.
    Text,
    Bytes,
    /// A string or something else, as its text. It can only be printed.
    Printed,
    Verdict,
    Range,
    Move,
    /// A module, or something in the library, by its dotted name. It takes no room.
    Known(String),
    Optional(Box<Type>),
    Tuple(Vec<Type>),
    /// A tuple of any length.
    Sequence(Box<Type>),
    FrozenSet(Box<Type>),
    Iterator(Box<Type>),
    /// The items of a dict's cell are pairs.
    Container(Kind, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    List,
    Deque,
    Set,
    Dict,
    DefaultDict,
    Counter,
}

impl Kind {
    pub fn is_dict(self) -> bool {
        matches!(self, Self::Dict | Self::DefaultDict | Self::Counter)
    }
}

impl Type {
    pub fn sequence(item: Type) -> Self {
        Self::Sequence(Box::new(item))
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::BoolOrInt)
    }

    pub fn is_number(&self) -> bool {
        self.is_int() || matches!(self, Self::Float | Self::Number)
    }

    pub fn is_plain_number(&self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Float)
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::Char | Self::Str | Self::Text)
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Sequence(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::FrozenSet(_) | Self::Container(Kind::Set, _))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::Container(Kind::List, _))
    }

    pub fn is_dict(&self) -> bool {
        matches!(self, Self::Container(kind, _) if kind.is_dict())
    }

    /// Whether a copy costs no more than a reference.
    pub fn is_small(&self) -> bool {
        use Type::*;
        self.is_number() || matches!(self, Unknown | None | Char | Verdict | Known(_))
    }

    pub fn is_hashable(&self) -> bool {
        use Type::*;
        match self {
            Optional(item) | Sequence(item) | FrozenSet(item) => item.is_hashable(),
            Tuple(items) => items.iter().all(Self::is_hashable),
            Float | Number | Printed | Range | Move | Known(_) | Iterator(_) | Container(..) => {
                false
            }
            _ => true,
        }
    }

    pub fn name(&self) -> &'static str {
        use Type::*;
        match self {
            Unknown | Int | BoolOrInt => "an int",
            None => "`None`",
            Bool => "a bool",
            Float | Number => "a float",
            Char | Str => "a string",
            Text => "a string that is not ASCII",
            Bytes => "bytes",
            Printed => "a value of mixed types",
            Verdict => "a verdict",
            Range => "a range",
            Move => "a move",
            Known(_) => "a function",
            Optional(held) => held.name(),
            Tuple(_) | Sequence(_) => "a tuple",
            FrozenSet(_) => "a frozenset",
            Iterator(_) => "an iterator",
            Container(Kind::List, _) => "a list",
            Container(Kind::Deque, _) => "a deque",
            Container(Kind::Set, _) => "a set",
            Container(Kind::Dict, _) => "a dict",
            Container(Kind::DefaultDict, _) => "a defaultdict",
            Container(Kind::Counter, _) => "a Counter",
        }
    }
}

/// Whether such values are mixed only to be printed, as in `best if found else "none"`.
fn prints_alike(a: &Type, b: &Type) -> bool {
    let is_text = |ty: &Type| ty.is_string() || *ty == Type::Printed;
    (a.is_number() || is_text(a)) && (is_text(b) || b.is_tuple() || b.is_list())
}

/// A place in a translation: an instance, the address of a node, and which of its needs.
pub(super) type Site = (usize, usize, usize);

/// Something that has one type throughout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Variable(usize, usize),
    /// What an instance returns or yields.
    Result(usize),
    Temporary(Site),
    Field(usize),
    Given(usize),
    Label,
}

#[derive(Default)]
struct Cell {
    parent: usize,
    item: Type,
    /// Where in the text its containers are changed.
    changes: Vec<u32>,
    /// Whether one of its containers may be reached in two ways.
    is_aliased: bool,
}

/// Why two types have no common one.
pub(super) enum Clash {
    Kinds(&'static str, &'static str),
    TooDeep,
}

#[derive(Default)]
pub(super) struct Types {
    cells: Vec<Cell>,
    sites: HashMap<Site, usize>,
    slots: HashMap<Slot, Type>,
    /// Whether anything was learnt since this was cleared.
    pub grew: bool,
    /// Whether some container came to hold its own kind. Nothing is learnt after that.
    is_circular: bool,
}

impl Types {
    pub fn container(&mut self, kind: Kind, site: Site) -> Type {
        let next = self.cells.len();
        let cell = *self.sites.entry(site).or_insert(next);
        if cell == next {
            let pair = Type::Tuple(vec![Type::Unknown; 2]);
            let item = if kind.is_dict() { pair } else { Type::Unknown };
            self.cells.push(Cell { parent: next, item, ..Cell::default() });
        }
        Type::Container(kind, self.root(cell))
    }

    fn root(&self, mut cell: usize) -> usize {
        while self.cells[cell].parent != cell {
            cell = self.cells[cell].parent;
        }
        cell
    }

    /// The same type, written so that equal types are `==`.
    pub fn canonical(&self, ty: &Type) -> Type {
        let inner = |item: &Type| Box::new(self.canonical(item));
        match ty {
            Type::Optional(item) => Type::Optional(inner(item)),
            Type::Sequence(item) => Type::Sequence(inner(item)),
            Type::FrozenSet(item) => Type::FrozenSet(inner(item)),
            Type::Iterator(item) => Type::Iterator(inner(item)),
            Type::Tuple(items) => Type::Tuple(items.iter().map(|it| self.canonical(it)).collect()),
            Type::Container(kind, cell) => Type::Container(*kind, self.root(*cell)),
            other => other.clone(),
        }
    }

    /// The types directly inside it.
    fn inside(&self, ty: &Type) -> Vec<Type> {
        use Type::*;
        match ty {
            Optional(item) | Sequence(item) | FrozenSet(item) | Iterator(item) => {
                vec![(**item).clone()]
            }
            Tuple(items) => items.clone(),
            Container(_, cell) => vec![self.cells[self.root(*cell)].item.clone()],
            _ => Vec::new(),
        }
    }

    /// What a container, a sequence or the like holds.
    pub fn item(&self, ty: &Type) -> Type {
        self.inside(ty).first().map(|item| self.canonical(item)).unwrap_or_default()
    }

    /// The types of a dict's keys and values.
    pub fn entry(&self, dict: &Type) -> (Type, Type) {
        match self.item(dict) {
            Type::Tuple(pair) => (pair[0].clone(), pair[1].clone()),
            _ => Default::default(),
        }
    }

    pub fn get(&self, slot: Slot) -> Type {
        self.slots.get(&slot).map(|ty| self.canonical(ty)).unwrap_or_default()
    }

    pub fn grow(&mut self, slot: Slot, ty: &Type) -> Result<Type, Clash> {
        let old = self.get(slot);
        let new = self.join(&old, ty)?;
        self.grew |= new != self.canonical(&old);
        self.slots.insert(slot, new.clone());
        Ok(new)
    }

    /// Lets a container hold this too, and returns the type of its items.
    pub fn hold(&mut self, container: &Type, item: &Type) -> Result<Type, Clash> {
        let Type::Container(_, cell) = container else { return Ok(self.item(container)) };
        let old = self.item(container);
        let new = self.join(&old, item)?;
        self.grew |= new != self.canonical(&old);
        self.set_item(*cell, new)?;
        Ok(self.item(container))
    }

    fn set_item(&mut self, cell: usize, item: Type) -> Result<(), Clash> {
        let root = self.root(cell);
        self.cells[root].item = item.clone();
        if !self.is_within(&item, MAX_DEPTH) {
            self.is_circular = true;
            self.cells.iter_mut().for_each(|cell| cell.item = Type::Unknown);
            return Err(Clash::TooDeep);
        }
        self.alias(&item);
        Ok(())
    }

    pub fn is_circular(&self) -> bool {
        self.is_circular
    }

    fn is_within(&self, ty: &Type, depth: usize) -> bool {
        depth > 0 && self.inside(ty).iter().all(|it| self.is_within(it, depth - 1))
    }

    pub fn join(&mut self, a: &Type, b: &Type) -> Result<Type, Clash> {
        if self.is_circular || !self.is_within(b, MAX_DEPTH) {
            return Err(Clash::TooDeep);
        }
        let mut merges = Vec::new();
        let joined = self.common(a, b, &mut merges)?;
        for (a, b) in merges {
            let (a, b) = (self.root(a), self.root(b));
            if a != b {
                self.grew = true;
                let Cell { item, changes, is_aliased, .. } = std::mem::take(&mut self.cells[b]);
                self.cells[b].parent = a;
                self.cells[a].changes.extend(changes);
                self.cells[a].is_aliased |= is_aliased;
                let own = self.cells[a].item.clone();
                self.set_item(a, own.clone())?;
                let item = self.join(&own, &item)?;
                self.set_item(a, item)?;
            }
        }
        Ok(self.canonical(&joined))
    }

    /// Whether the two have a common type that serves for more than printing.
    pub fn can_join(&self, a: &Type, b: &Type) -> bool {
        let printed = self.has_printed(a) && self.has_printed(b);
        let mut merges = Vec::new();
        self.common(a, b, &mut merges).is_ok_and(|it| printed || !self.has_printed(&it))
            && merges.iter().all(|&(a, b)| {
                self.can_join(&self.cells[self.root(a)].item, &self.cells[self.root(b)].item)
            })
    }

    fn has_printed(&self, ty: &Type) -> bool {
        *ty == Type::Printed || self.inside(ty).iter().any(|it| self.has_printed(it))
    }

    /// The least type above both, once the cells that it adds to `merges` are made one.
    fn common(&self, a: &Type, b: &Type, merges: &mut Vec<(usize, usize)>) -> Result<Type, Clash> {
        use Type::*;
        let mut both = |a: &Type, b: &Type| self.common(a, b, merges);
        Ok(match (a, b) {
            (Unknown, other) | (other, Unknown) => other.clone(),
            _ if a == b => a.clone(),
            (Optional(a), Optional(b)) => Optional(both(a, b)?.into()),
            (None, Optional(held)) | (Optional(held), None) => Optional(held.clone()),
            (None, other) | (other, None) => Optional(other.clone().into()),
            (Optional(held), other) | (other, Optional(held)) => {
                Optional(both(held, other)?.into())
            }
            (Move, other) | (other, Move) if other.is_hashable() => Move,
            _ if a.is_int() && b.is_int() => BoolOrInt,
            (Int | Float | Number, Int | Float | Number) => Number,
            (Text, Char | Str) | (Char | Str, Text) => Text,
            (Char | Str, Char | Str) => Str,
            (Tuple(a), Tuple(b)) if a.len() == b.len() => {
                Tuple(a.iter().zip(b).map(|(a, b)| both(a, b)).collect::<Result<_, _>>()?)
            }
            _ if a.is_tuple() && b.is_tuple() => {
                let mut items = self.inside(a).into_iter().chain(self.inside(b));
                Type::sequence(items.try_fold(Unknown, |all, item| both(&all, &item))?)
            }
            (FrozenSet(a), FrozenSet(b)) => FrozenSet(both(a, b)?.into()),
            (Iterator(a), Iterator(b)) => Iterator(both(a, b)?.into()),
            (Container(kind, first), Container(other, second)) if kind == other => {
                self.common(&self.item(a), &self.item(b), &mut Vec::new())?;
                merges.push((*first, *second));
                a.clone()
            }
            _ if prints_alike(a, b) || prints_alike(b, a) => Printed,
            _ => return Err(Clash::Kinds(a.name(), b.name())),
        })
    }

    /// Notes that each container in such a value may now be reached in another way.
    pub fn alias(&mut self, ty: &Type) {
        if let Type::Container(_, cell) = ty {
            let root = self.root(*cell);
            self.grew |= !std::mem::replace(&mut self.cells[root].is_aliased, true);
        } else {
            self.inside(ty).iter().for_each(|it| self.alias(it));
        }
    }

    pub fn change(&mut self, container: &Type, place: u32) {
        if let Type::Container(_, cell) = container {
            let root = self.root(*cell);
            if !self.cells[root].changes.contains(&place) {
                self.cells[root].changes.push(place);
                self.grew = true;
            }
        }
    }

    /// Where the container itself is changed.
    pub fn changes(&self, ty: &Type) -> &[u32] {
        match ty {
            Type::Container(_, cell) => &self.cells[self.root(*cell)].changes,
            Type::Optional(held) => self.changes(held),
            _ => &[],
        }
    }

    /// Where it or anything inside it is changed.
    pub fn deep_changes(&self, ty: &Type) -> Vec<u32> {
        let inner = self.inside(ty).into_iter().flat_map(|it| self.deep_changes(&it));
        inner.chain(self.changes(ty).iter().copied()).collect()
    }

    pub fn has_containers(&self, ty: &Type) -> bool {
        matches!(ty, Type::Container(..) | Type::Iterator(_))
            || self.inside(ty).iter().any(|it| self.has_containers(it))
    }

    pub fn has_iterators(&self, ty: &Type) -> bool {
        matches!(ty, Type::Iterator(_)) || self.inside(ty).iter().any(|it| self.has_iterators(it))
    }

    /// Any other container behaves as a value.
    pub fn is_shared(&self, ty: &Type) -> bool {
        let Type::Container(_, cell) = ty else { return false };
        let cell = &self.cells[self.root(*cell)];
        cell.is_aliased && !cell.changes.is_empty()
    }

    /// Whether a tuple of these is an `array`.
    pub fn is_array(&self, items: &[Type]) -> bool {
        items.iter().all(|item| *item == items[0] || self.spell(item) == self.spell(&items[0]))
    }

    /// The C++ type of a variable that holds it.
    pub fn spell(&self, ty: &Type) -> String {
        let plain = self.spell_plain(ty);
        if self.is_shared(ty) { format!("Shared<{plain}>") } else { plain }
    }

    /// The same without its `Shared`.
    pub fn spell_plain(&self, ty: &Type) -> String {
        use Type::*;
        let around = |name: &str| format!("{name}<{}>", self.spell(&self.item(ty)));
        match ty {
            Unknown | Int | BoolOrInt => "Int".into(),
            None | Known(_) => "Nothing".into(),
            Bool => "bool".into(),
            Float => "double".into(),
            Number => "Number".into(),
            Char => "char".into(),
            Str | Text | Bytes | Printed => "string".into(),
            Verdict => "Verdict".into(),
            Range => "Range".into(),
            Move => "Move".into(),
            Optional(_) => around("Maybe"),
            Tuple(items) if self.is_array(items) => {
                format!("array<{}, {}>", self.spell(&items[0]), items.len())
            }
            Tuple(items) => {
                let items: Vec<_> = items.iter().map(|item| self.spell(item)).collect();
                format!("tuple<{}>", items.join(", "))
            }
            Sequence(_) | Container(Kind::List, _) => around("vector"),
            FrozenSet(_) | Container(Kind::Set, _) => around("Set"),
            Iterator(_) => around("Iterator"),
            Container(Kind::Deque, _) => around("deque"),
            Container(..) => {
                let (key, value) = self.entry(ty);
                format!("Dict<{}, {}>", self.spell(&key), self.spell(&value))
            }
        }
    }
}
