//! Sorts texts a few bytes at a time, as integers.
//!
//! Comparing whole texts would miss the cache at each step wherever they start alike, as URLs do,
//! and could not be stopped midway.

use crate::value::texts::Texts;

/// The bytes of a text in one digit. The eighth byte tells how many of them the text has.
const DIGIT_BYTES: usize = 7;

/// Sorts `codes` by their texts, and keeps the order of those with equal ones. It gives up once
/// `check` fails, which is called with the number of each short step.
pub(in crate::index) fn sort_by_text<E>(
    codes: Vec<u32>,
    texts: &Texts,
    check: impl Fn(usize) -> Result<(), E>,
) -> Result<Vec<u32>, E> {
    let mut entries = Vec::from_iter(codes.into_iter().map(|code| (0, code)));
    // Entries whose texts agree in their first so many bytes.
    let mut unsorted = vec![(&mut entries[..], 0)];
    let mut step = 0;
    while let Some((entries, agreed)) = unsorted.pop() {
        for (digit, code) in entries.iter_mut() {
            check(step)?;
            step += 1;
            *digit = first_digit(&texts.get(*code).as_bytes()[agreed..]);
        }
        entries.sort_by_key(|&(digit, _)| digit);
        for tied in entries.chunk_by_mut(|a, b| a.0 == b.0) {
            let has_ended = usize::from(tied[0].0 as u8) < DIGIT_BYTES;
            if tied.len() > 1 && !has_ended {
                unsorted.push((tied, agreed + DIGIT_BYTES));
            }
        }
    }
    Ok(entries.into_iter().map(|(_, code)| code).collect())
}

fn first_digit(text: &[u8]) -> u64 {
    let (mut digit, len) = ([0; DIGIT_BYTES + 1], text.len().min(DIGIT_BYTES));
    digit[..len].copy_from_slice(&text[..len]);
    digit[DIGIT_BYTES] = len as u8;
    u64::from_be_bytes(digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for len in [0, 1, 2, 50, 3000] {
            let texts = Texts::from_iter((0..len).map(|_| {
                let start = &"https://example.org/a"[..rng.usize(..=21)];
                let end = (0..rng.usize(..4)).map(|_| ["\0", "\u{7}", "a", "é"][rng.usize(..4)]);
                start.to_owned() + &String::from_iter(end)
            }));
            let mut codes = Vec::from_iter(0..len);
            rng.shuffle(&mut codes);
            let sorted = sort_by_text(codes.clone(), &texts, |_| Ok::<_, ()>(()));
            codes.sort_by_key(|&code| texts.get(code));
            assert_eq!(sorted, Ok(codes));
        }
    }

    #[test]
    fn it_stops_at_the_first_failed_check() {
        let texts = Texts::from_iter((0..100).map(|page| format!("https://example.org/{page}")));
        let check = |step| if step < 250 { Ok(()) } else { Err(step) };
        assert_eq!(sort_by_text(Vec::from_iter(0..100), &texts, check), Err(250));
    }
}
