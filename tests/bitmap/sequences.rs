//! Random series of edits against `roaring`, with the invariants checked after each.

use ewah::Bitmap;
use quickcheck::{Arbitrary, Gen};
use roaring::RoaringTreemap;

use crate::generate::{Position, Short, check, hash, members};

#[derive(Clone, Debug)]
enum Step {
    Insert(Position),
    Push(Position),
    Remove(Position),
    RemoveMax,
    RemoveSmallest(u8),
    RemoveBiggest(u8),
    InsertRange(Short),
    RemoveRange(Short),
    FlipRange(Short),
    Extend(Vec<Position>),
    Append { gaps: Vec<u8> },
    ShiftUp(Position),
    ShiftDown(Position),
    And(Vec<Short>),
    Or(Vec<Short>),
    Xor(Vec<Short>),
    AndNot(Vec<Short>),
    CloneOver(Vec<Short>),
    Optimize,
}

impl Arbitrary for Step {
    fn arbitrary(random: &mut Gen) -> Self {
        match u32::arbitrary(random) % 19 {
            0 => Self::Insert(Arbitrary::arbitrary(random)),
            1 => Self::Push(Arbitrary::arbitrary(random)),
            2 => Self::Remove(Arbitrary::arbitrary(random)),
            3 => Self::RemoveMax,
            4 => Self::RemoveSmallest(Arbitrary::arbitrary(random)),
            5 => Self::RemoveBiggest(Arbitrary::arbitrary(random)),
            6 => Self::InsertRange(Arbitrary::arbitrary(random)),
            7 => Self::RemoveRange(Arbitrary::arbitrary(random)),
            8 => Self::FlipRange(Arbitrary::arbitrary(random)),
            9 => Self::Extend(Arbitrary::arbitrary(random)),
            10 => Self::Append { gaps: Arbitrary::arbitrary(random) },
            11 => Self::ShiftUp(Arbitrary::arbitrary(random)),
            12 => Self::ShiftDown(Arbitrary::arbitrary(random)),
            13 => Self::And(Arbitrary::arbitrary(random)),
            14 => Self::Or(Arbitrary::arbitrary(random)),
            15 => Self::Xor(Arbitrary::arbitrary(random)),
            16 => Self::AndNot(Arbitrary::arbitrary(random)),
            17 => Self::CloneOver(Arbitrary::arbitrary(random)),
            _ => Self::Optimize,
        }
    }
}

fn apply(step: Step, ours: &mut Bitmap, theirs: &mut RoaringTreemap) {
    macro_rules! both {
        ($assign:tt $ranges:ident) => {{
            *ours $assign members(&$ranges).collect::<Bitmap>();
            *theirs $assign members(&$ranges).collect::<RoaringTreemap>();
        }};
    }
    match step {
        Step::Insert(Position(at)) => assert_eq!(ours.insert(at), theirs.insert(at)),
        Step::Push(Position(at)) => {
            assert_eq!(ours.try_push(at).is_ok(), theirs.max() < Some(at) && theirs.insert(at))
        }
        Step::Remove(Position(at)) => assert_eq!(ours.remove(at), theirs.remove(at)),
        Step::RemoveMax => {
            let max = theirs.max().unwrap_or(0);
            assert_eq!(ours.remove(max), theirs.remove(max));
        }
        Step::RemoveSmallest(n) => {
            ours.remove_smallest(n.into());
            *theirs = theirs.iter().skip(n.into()).collect();
        }
        Step::RemoveBiggest(n) => {
            ours.remove_biggest(n.into());
            *theirs = theirs.iter().take(theirs.len().saturating_sub(n.into()) as usize).collect();
        }
        Step::InsertRange(Short(range)) => {
            assert_eq!(ours.insert_range(range.clone()), theirs.insert_range(range));
        }
        Step::RemoveRange(Short(range)) => {
            assert_eq!(ours.remove_range(range.clone()), theirs.remove_range(range));
        }
        Step::FlipRange(Short(range)) => {
            ours.flip_range(range.clone());
            *theirs ^= range.collect::<RoaringTreemap>();
        }
        Step::Extend(positions) => {
            ours.extend(positions.iter().map(|at| at.0));
            theirs.extend(positions.iter().map(|at| at.0));
        }
        Step::Append { gaps } => {
            let positions = gaps.iter().scan(theirs.max().unwrap_or(0), |position, &gap| {
                *position += u64::from(gap);
                Some(*position)
            });
            assert_eq!(ours.append(positions.clone()).ok(), theirs.append(positions).ok());
        }
        Step::ShiftUp(Position(amount)) => {
            *ours <<= amount;
            *theirs = theirs.iter().map(|member| member + amount).collect();
        }
        Step::ShiftDown(Position(amount)) => {
            *ours >>= amount;
            *theirs = theirs.iter().filter_map(|member| member.checked_sub(amount)).collect();
        }
        Step::And(ranges) => both!(&= ranges),
        Step::Or(ranges) => both!(|= ranges),
        Step::Xor(ranges) => both!(^= ranges),
        Step::AndNot(ranges) => both!(-= ranges),
        Step::CloneOver(ranges) => {
            let mut other: Bitmap = members(&ranges).collect();
            // Counts of its own, which must not survive.
            let _ = (other.len(), other.select(0));
            other.clone_from(ours);
            *ours = other;
        }
        Step::Optimize => {
            let before = ours.size_in_bytes();
            ours.optimize();
            assert!(ours.size_in_bytes() <= before);
        }
    }
}

#[test]
fn operation_sequences_match_roaring_and_keep_the_invariants() {
    fn property(steps: Vec<(Step, Position)>) {
        let (mut ours, mut theirs) = (Bitmap::new(), RoaringTreemap::new());
        for (step, Position(probe)) in steps {
            apply(step, &mut ours, &mut theirs);
            ours.assert_invariants();
            assert!(ours.iter().eq(&theirs));
            assert_eq!((ours.len(), ours.max()), (theirs.len(), theirs.max()));
            // These leave counts behind, which the next step must keep right or drop.
            let middle = theirs.len() / 2;
            assert_eq!(
                (ours.rank(probe), ours.select(middle)),
                (theirs.rank(probe), theirs.select(middle))
            );
        }
        assert_eq!(hash(&ours), hash(&theirs.iter().collect()));
    }
    check(100, property as fn(_));
}
