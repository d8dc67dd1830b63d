//! A position as a list of its vertices and their neighbours, for loops that must not branch.

use super::board::Board;
use super::set::Set;

/// The neighbours that every row has room for. In sparse graphs, few vertices have more.
const NEAR: usize = 4;

pub(super) struct Adjacency<const W: usize> {
    pub set: Set<W>,
    /// In increasing order of vertex.
    pub rows: Vec<Row>,
    far: Vec<u16>,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    vertex: u16,
    /// Padded with [`Set::END`].
    near: [u16; NEAR],
    /// Where the other neighbours are in [`Adjacency::far`].
    far_count: u16,
    far_start: u32,
}

impl Row {
    #[inline(always)]
    pub fn vertex(&self) -> usize {
        self.vertex.into()
    }
}

impl<const W: usize> Adjacency<W> {
    pub fn new() -> Self {
        Self { set: Set::EMPTY, rows: Vec::new(), far: Vec::new() }
    }

    #[inline(always)]
    pub fn load(&mut self, board: &Board<W>, set: Set<W>) {
        if std::mem::replace(&mut self.set, set) == set {
            return;
        }
        self.far.clear();
        let blank = Row { vertex: 0, near: [0; NEAR], far_count: 0, far_start: 0 };
        self.rows.resize(set.len() as usize, blank);
        let mut members = set;
        for row in &mut self.rows {
            let vertex = members.pop_or_end();
            let mut neighbours = board.neighbours(vertex) & set;
            row.vertex = vertex as u16;
            for near in &mut row.near {
                *near = neighbours.pop_or_end() as u16;
            }
            row.far_count = neighbours.len() as u16;
            if row.far_count > 0 {
                row.far_start = self.far.len() as u32;
                for u in neighbours {
                    self.far.push(u as u16);
                }
            }
        }
    }

    /// Folds over a row's neighbours in increasing order, and perhaps some copies of [`Set::END`].
    #[inline(always)]
    pub fn fold<T>(&self, row: &Row, mut all: T, mut add: impl FnMut(T, usize) -> T) -> T {
        for u in row.near {
            all = add(all, u.into());
        }
        if row.far_count > 0 {
            for &u in &self.far[row.far_start as usize..][..row.far_count.into()] {
                all = add(all, u.into());
            }
        }
        all
    }

    /// About how many steps a fold over every row takes.
    pub fn size(&self) -> usize {
        NEAR * self.rows.len() + self.far.len()
    }
}
