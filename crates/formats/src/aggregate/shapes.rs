//! Sums a column without parsing most of its cells.
//!
//! A cell's shape is the cell with its digits masked: `($#,###.##)`. A column has few shapes, and cells of one shape
//! have the same sign, unit and scale. So only the first cell of each shape is passed to [`ColumnSum::add_cell`], which
//! is the reference. The digits of the others are added lane by lane, and carried in [`ShapeSums::flush`].

use assurance_core::number::{ColumnSum, Decimal, NumberValue, is_null_marker};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u16x16};

use crate::readers::batch::TYPED_NUMBER_TERMINATOR;
use crate::{Batch, Row, RowSpan};

const LANE_COUNT: usize = 16;
/// This many nines fit in a 16-bit lane.
const MAX_ROWS_PER_CARRY: usize = 7_000;
const MAX_SHAPES: usize = 128;
/// Far more than there are shapes, because two shapes in one slot cost a mispredicted branch for each cell.
const SLOT_COUNT: usize = 1024;

#[derive(Clone, Default)]
pub struct ShapeSums {
    short_shapes: ShapeTable<1>,
    /// Replaces `short_shapes` from the first cell that is longer than one vector.
    long_shapes: ShapeTable<2>,
    rows_since_carry: usize,
    /// Whether a row had this cell and left it empty.
    pub has_blank_cell: bool,
}

/// A hash table of the shapes that fit in `N` vectors.
#[derive(Clone, Default)]
struct ShapeTable<const N: usize> {
    /// Indexes into `sums`, by [`Shape::get_slot`]. An index that is out of range marks a free slot.
    slots: Option<Box<[u8; SLOT_COUNT]>>,
    sums: Vec<LaneSums<N>>,
}

#[derive(Clone)]
struct LaneSums<const N: usize> {
    key: u64,
    mask: [[u8; LANE_COUNT]; N],
    digit_sums: [[u16; LANE_COUNT]; N],
    /// The value of the first cell with this shape, unless it was blank.
    first_value: Option<NumberValue>,
}

/// One cell, right-aligned in its vectors.
struct Shape<S: Simd, const N: usize> {
    /// Its length, the positions of its digits, and the flags that affect how it is parsed.
    key: u64,
    /// The cell with `0` for each digit.
    mask: [u8x16<S>; N],
    /// The value of each digit, and zero in the other lanes.
    digits: [u8x16<S>; N],
}

impl ShapeSums {
    /// Adds cell `index` of each row. `column` lacks some of them until [`ShapeSums::flush`].
    pub fn add_cells(&mut self, column: &mut ColumnSum, batch: &Batch, spans: &[RowSpan], index: usize) {
        for mut spans in spans.chunks(MAX_ROWS_PER_CARRY) {
            if self.rows_since_carry + spans.len() > MAX_ROWS_PER_CARRY {
                self.flush(column);
            }
            self.rows_since_carry += spans.len();
            while !column.has_failed() {
                let added_count = match self.long_shapes.sums[..] {
                    [] => {
                        dispatch!(Level::new(), simd => self.short_shapes.add_cells(simd, column, batch, spans, index))
                    }
                    _ => dispatch!(Level::new(), simd => self.long_shapes.add_cells(simd, column, batch, spans, index)),
                };
                let Some((&span, rest)) = spans[added_count..].split_first() else { break };
                self.add_new_shape(column, Row { batch, span }, index);
                spans = rest;
            }
        }
    }

    /// Moves the lane sums into `column`.
    pub fn flush(&mut self, column: &mut ColumnSum) {
        if std::mem::take(&mut self.rows_since_carry) == 0 {
            return;
        }
        let short_sums = self.short_shapes.sums.iter_mut().filter_map(LaneSums::take_sum);
        let long_sums = self.long_shapes.sums.iter_mut().filter_map(LaneSums::take_sum);
        short_sums.chain(long_sums).for_each(|sum| column.add_value(sum));
    }

    fn add_new_shape(&mut self, column: &mut ColumnSum, row: Row, index: usize) {
        if index >= row.cell_count() {
            return;
        }
        let cell = row.cell(index);
        self.has_blank_cell |= cell.is_empty();
        let value = match row.is_typed_number(index) {
            true => column.add_typed_cell(row.number(), &cell),
            false => column.add_cell(row.number(), &cell),
        };
        if column.has_failed() || !is_summable_by_lanes(&cell) {
            return;
        }
        let end = row.batch.cell_ends[row.span.first_cell_index as usize + index + 1] as usize;
        let length = row.raw_cell(index).len();
        if length <= LANE_COUNT && self.long_shapes.sums.is_empty() {
            self.short_shapes.insert(&row.batch.bytes, end, length, value);
        } else {
            self.long_shapes.insert(&row.batch.bytes, end, length, value);
        }
    }
}

/// The digits of an exponent must not be summed, fullwidth digits are not masked, and null markers are counted.
fn is_summable_by_lanes(cell: &[u8]) -> bool {
    let from_first_digit = cell.iter().skip_while(|byte| !byte.is_ascii_digit());
    let has_exponent = from_first_digit.skip_while(|byte| !b"eE".contains(byte)).any(u8::is_ascii_digit);
    let has_fullwidth_form = cell.windows(2).any(|pair| matches!(pair, [0xef, 0xbc | 0xbd]));
    !has_exponent && !has_fullwidth_form && !is_null_marker(cell)
}

impl<const N: usize> ShapeTable<N> {
    /// Adds cells up to the first one that needs the general parser. Returns the number of rows before it.
    #[inline(always)]
    fn add_cells<S: Simd>(
        &mut self,
        simd: S,
        column: &mut ColumnSum,
        batch: &Batch,
        spans: &[RowSpan],
        index: usize,
    ) -> usize {
        const NO_SLOTS: &[u8; SLOT_COUNT] = &[u8::MAX; SLOT_COUNT];
        let (slots, known_shapes) = (self.slots.as_deref().unwrap_or(NO_SLOTS), self.sums.as_mut_slice());
        let (bytes, cell_ends) = (batch.bytes.as_slice(), batch.cell_ends.as_slice());
        'rows: for (added_count, span) in spans.iter().enumerate() {
            if index >= span.cell_count as usize {
                continue;
            }
            let end_index = span.first_cell_index as usize + index + 1;
            let (end, length) =
                (cell_ends[end_index] as usize, (cell_ends[end_index] - cell_ends[end_index - 1] - 1) as usize);
            if let Some(shape) = Shape::<S, N>::load(simd, bytes, end, length) {
                let mut slot = shape.get_slot();
                while let Some(sums) = known_shapes.get_mut(usize::from(slots[slot])) {
                    if shape.matches(sums) {
                        sums.add_digits(simd, shape.digits);
                        continue 'rows;
                    }
                    slot = (slot + 1) % SLOT_COUNT;
                }
            }
            let is_table_full = known_shapes.len() == MAX_SHAPES;
            if !add_float_literal(column, &bytes[end - length..=end], is_table_full) {
                return added_count;
            }
        }
        spans.len()
    }

    fn insert(&mut self, bytes: &[u8], end: usize, length: usize, first_value: Option<NumberValue>) {
        let shape = dispatch!(Level::baseline(), simd => Shape::<_, N>::load(simd, bytes, end, length)
            .map(|shape| (shape.get_slot(), shape.key, shape.mask.map(SimdBase::to_array))));
        let Some((mut slot, key, mask)) = shape.filter(|_| self.sums.len() < MAX_SHAPES) else { return };
        let slots = self.slots.get_or_insert_with(|| Box::new([u8::MAX; SLOT_COUNT]));
        while slots[slot] != u8::MAX {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = self.sums.len() as u8;
        self.sums.push(LaneSums { key, mask, digit_sums: [[0; LANE_COUNT]; N], first_value });
    }
}

/// Adds a cell with an exponent, or any float literal if no more shapes can be stored. `terminated_cell` includes
/// the byte after the cell. Returns `false` if the cell was not added.
#[inline(never)]
fn add_float_literal(column: &mut ColumnSum, terminated_cell: &[u8], is_table_full: bool) -> bool {
    const MAX_EXPONENT_BYTES: usize = "e-308".len();
    let Some((&terminator, cell)) = terminated_cell.split_last() else { return false };
    let has_exponent = cell.iter().rev().take(MAX_EXPONENT_BYTES).any(|byte| matches!(byte, b'e' | b'E'));
    (has_exponent || is_table_full) && column.try_add_float_literal(cell, terminator == TYPED_NUMBER_TERMINATOR)
}

impl<S: Simd, const N: usize> Shape<S, N> {
    /// Loads the `length` bytes before `end`, if they fit in `N` vectors.
    #[inline(always)]
    fn load(simd: S, bytes: &[u8], end: usize, length: usize) -> Option<Self> {
        const LENGTH_MASKS: [[u8; 2 * LANE_COUNT]; 2] = [[0; 2 * LANE_COUNT], [0xff; 2 * LANE_COUNT]];
        let window = bytes.get(end.checked_sub(N * LANE_COUNT)?..=end).filter(|_| length <= N * LANE_COUNT)?;
        let length_mask = &LENGTH_MASKS.as_flattened()[(2 - N) * LANE_COUNT + length..];
        let zeros = u8x16::splat(simd, 0);
        let (mut mask, mut digits, mut digit_lanes, mut zero_lanes) = ([zeros; N], [zeros; N], 0, 0);
        for part in 0..N {
            let text = u8x16::load_array_ref(simd, &window.as_chunks().0[part]);
            let text = text & u8x16::load_array_ref(simd, &length_mask.as_chunks().0[part]);
            let is_digit = (text - b'0').simd_le(9);
            digits[part] = is_digit.select(text - b'0', zeros);
            mask[part] = text - digits[part];
            digit_lanes |= is_digit.to_bitmask() << (LANE_COUNT * part);
            zero_lanes |= text.simd_eq(b'0').to_bitmask() << (LANE_COUNT * part);
        }
        // `0.125` cannot be thousands, `-0` has no sign, and the point of a typed number is never ambiguous.
        let starts_with_zero = digit_lanes.isolate_lowest_one() & zero_lanes != 0;
        let (is_zero, is_typed) = (digit_lanes == zero_lanes, window[N * LANE_COUNT] == TYPED_NUMBER_TERMINATOR);
        let flags = u64::from(starts_with_zero) + 2 * u64::from(is_zero) + 4 * u64::from(is_typed);
        Some(Self { key: (digit_lanes * 64 + length as u64) * 8 + flags, mask, digits })
    }

    /// Fibonacci hashing of the key.
    #[inline(always)]
    fn get_slot(&self) -> usize {
        (self.key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_COUNT.ilog2())) as usize
    }

    #[inline(always)]
    fn matches(&self, sums: &LaneSums<N>) -> bool {
        let mut is_match = self.key == sums.key;
        for (own_mask, other_mask) in self.mask.iter().zip(sums.mask) {
            is_match &= own_mask.simd_eq(other_mask).all_true();
        }
        is_match
    }
}

impl<const N: usize> LaneSums<N> {
    #[inline(always)]
    fn add_digits<S: Simd>(&mut self, simd: S, digits: [u8x16<S>; N]) {
        for (sums, digits) in self.digit_sums.iter_mut().zip(digits) {
            let (low, high) = digits.widen();
            (u16x16::load_array_ref(simd, sums) + low.combine(high)).store_array(sums);
        }
    }

    /// Empties the lanes into one number. 7,000 numbers of 32 digits cannot overflow it.
    fn take_sum(&mut self) -> Option<NumberValue> {
        let digit_sums = std::mem::replace(&mut self.digit_sums, [[0; LANE_COUNT]; N]);
        let lanes = digit_sums.as_flattened().iter().zip(self.mask.as_flattened()).filter(|(_, byte)| **byte == b'0');
        let magnitude = lanes.fold(0, |magnitude, (&sum, _)| magnitude * 10 + i128::from(sum));
        let with_format_of = |first: Decimal| Decimal::new(magnitude * first.mantissa.signum(), first.scale);
        Some(match self.first_value? {
            NumberValue::Ambiguous(separator, first) => NumberValue::Ambiguous(separator, with_format_of(first)),
            NumberValue::Plain(first) | NumberValue::Unambiguous(_, first) => NumberValue::Plain(with_format_of(first)),
        })
    }
}
