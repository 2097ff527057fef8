use ewah::Query;
use ewah::query::{Expected, Place, Problem};

fn place(text: &str) -> Place {
    Query::parse(text).unwrap_err().place().unwrap().clone()
}

#[test]
fn each_slip_is_named_and_located() {
    let lookalike = |found: &str, instead| Problem::Lookalike { found: found.into(), instead };
    let unexpected = |expected, found: &str| Problem::Unexpected { expected, found: found.into() };
    // Each query is split into the text before the fault, the fault, and the text after it.
    let cases = [
        (["x = ", "NULL", ""], Problem::ComparedWithNull),
        (["x IN (1, ", "null", ")"], Problem::ComparedWithNull),
        (["programmer ", "glasses", ""], Problem::MissingOperator),
        (["(US ", "Region", " = x)"], Problem::MissingOperator),
        (["x = 1 ", "NOT", " b"], Problem::MissingOperator),
        (["city = ", "New York", " AND a"], Problem::UnquotedSpace),
        (["city IN (a, ", "New York", ")"], Problem::UnquotedSpace),
        (["x = ", "'", "abc"], Problem::UnclosedQuote),
        (["x = ", "'", "abc''"], Problem::UnclosedQuote),
        (["x = O", "'", "Brien"], Problem::UnclosedQuote),
        (["a AND ", "(", "b OR (c)"], Problem::UnclosedParenthesis),
        (["x IN ", "(", "1, 2"], Problem::UnclosedParenthesis),
        (["(a)", ")", ""], Problem::UnopenedParenthesis),
        (["a ", "&&", " b"], lookalike("&&", "AND")),
        (["a ", "||", " b"], lookalike("||", "OR")),
        (["x ", "=>", " 1"], lookalike("=>", ">=")),
        (["x ", "=<", " 1"], lookalike("=<", "<=")),
        (["x ", "===", " 1"], lookalike("===", "=")),
        (["x ", "!==", " 1"], lookalike("!==", "!=")),
        (["x = ", "“", "北京”"], lookalike("“", "\"")),
        (["", "（", "a）"], lookalike("（", "(")),
        (["x IN (北京", "，", "上海)"], lookalike("，", ",")),
        (["x IN ", "[", "1]"], lookalike("[", "(")),
        (["lang", ":", "rust"], Problem::StrayCharacter(':')),
        (["", "@", "idea = 1"], Problem::StrayCharacter('@')),
        (["", "in", " = 1"], Problem::KeywordAsName("in".into())),
        (["state = ", "OR", ""], Problem::KeywordAsValue("OR".into())),
        (["", "'US Region'", " = x"], Problem::SingleQuotedName),
        (["a AND", "", " \n"], Problem::UnexpectedEnd(Expected::Condition)),
        (["x =", "", ""], Problem::UnexpectedEnd(Expected::Value)),
        (["(", ")", ""], unexpected(Expected::Condition, ")")),
        (["1 < x ", "<", " 3"], unexpected(Expected::Operator, "<")),
        (["x IN ", "1", ""], unexpected(Expected::List, "1")),
        (["x IN (1,", ")", ""], unexpected(Expected::Value, ")")),
        (["x IN (1 ", "OR", " 2)"], unexpected(Expected::CommaOrClose, "OR")),
        (["x BETWEEN 1 ", "OR", " 2"], unexpected(Expected::And, "OR")),
        (["a NOT ", "b", ""], unexpected(Expected::InOrBetween, "b")),
        (["x IS ", "true", ""], unexpected(Expected::Null, "true")),
        (["AT LEAST ", "-1", " OF (a)"], unexpected(Expected::Count, "-1")),
        (["AT LEAST 1 ", "(", "a)"], unexpected(Expected::Of, "(")),
        (["@id ", "<", " 5"], unexpected(Expected::IdTest, "<")),
        (["x LIKE 'a' ESCAPE ", "'ab'", ""], unexpected(Expected::EscapeCharacter, "'ab'")),
        (["x LIKE 'a' ESCAPE ", "!", ""], unexpected(Expected::EscapeCharacter, "!")),
        (["x IN LAST ", "-1", " DAYS"], unexpected(Expected::DayCount, "-1")),
        (["x IN LAST 2 ", "WEEKS", ""], unexpected(Expected::Days, "WEEKS")),
        (["@bucket ", "<", " 5"], unexpected(Expected::Salt, "<")),
        (["@bucket(a)", "", ""], Problem::UnexpectedEnd(Expected::BucketTest)),
        (["@bucket(a) ", "IS", " NULL"], unexpected(Expected::BucketTest, "IS NULL")),
        (["@bucket(a) < ", "0.1", ""], unexpected(Expected::BucketNumber, "0.1")),
    ];
    for (parts @ [before, fault, _], problem) in cases {
        let text = parts.concat();
        let error = Query::parse(&text).expect_err(&text);
        assert_eq!(error.problem(), &problem, "{text}");
        assert_eq!(place(&text).span(), before.len()..before.len() + fault.len(), "{text}");
    }
}

#[test]
fn an_empty_query_is_refused() {
    for text in ["", " \r\n\t"] {
        assert_eq!(Query::parse(text).unwrap_err().problem(), &Problem::Empty);
    }
}

#[test]
fn a_message_gives_the_line_and_aligns_its_carets_by_width() {
    assert_eq!(
        Query::parse("a AND\r\ncity = 北京 && b\r\nOR c").unwrap_err().to_string(),
        "line 2, column 11 of the query: `&&` is not query syntax; write `AND`\n\
         city = 北京 && b\n            ^^"
    );
    assert_eq!(place("a 北京").to_string(), "a 北京\n  ^^^^");
    assert_eq!(place("a AND").to_string(), "a AND\n     ^");
}

#[test]
fn control_characters_are_made_visible() {
    assert_eq!(place("a\t\x1b[2J").to_string(), "a\\t\\u{1b}[2J\n   ^^^^^^");
}

#[test]
fn a_message_stays_short_however_long_the_query_is() {
    let (terms, word) = ("a OR ".repeat(10_000), "w".repeat(10_000));
    let text = format!("{terms} x IS {word} OR {terms}");
    let message = Query::parse(&text).unwrap_err().to_string();
    assert!(message.len() < 400, "{message}");
    assert_eq!(place(&text).column(), 50_007);
}
