//! Some of the tiles of a window.

use glam::IVec2;

use crate::analysis::{Cell, TILE};

pub struct TileSet {
    window: Cell,
    rows: Vec<Vec<bool>>,
}

impl TileSet {
    /// Nothing, if none is in the window.
    pub fn new(window: Cell, tiles: impl Iterator<Item = Cell>) -> Option<Self> {
        let mut tiles = tiles.filter(|tile| tile.overlaps(window)).peekable();
        tiles.peek()?;
        let mut set = Self { window, rows: vec![Vec::new(); window.tiles().y as usize] };
        for tile in tiles {
            let place = set.place(tile)?;
            let row = &mut set.rows[place.y as usize];
            row.resize(window.tiles().x as usize, false);
            row[place.x as usize] = true;
        }
        Some(set)
    }

    /// The column and the row of a tile in the window.
    pub fn place(&self, tile: Cell) -> Option<IVec2> {
        tile.overlaps(self.window).then(|| (tile.min - self.window.min).as_ivec2() / TILE as i32)
    }

    pub fn overlaps(&self, cell: Cell) -> bool {
        let [first, end] = [cell.min, cell.max].map(|corner| (corner - self.window.min) / TILE as f64);
        let (first, end) = (first.as_usizevec2(), end.ceil().as_usizevec2());
        self.rows.iter().take(end.y).skip(first.y).any(|row| row.iter().take(end.x).skip(first.x).any(|&is_in| is_in))
    }
}
