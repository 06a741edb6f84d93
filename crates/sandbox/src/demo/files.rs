//! The documents that demo tenants keep, for a break-glass session to read and a migration to move.

use super::cast::{NEEDS_HELP, OUTGROWING, Tenant};

const WAYBILLS: usize = 40;

/// Names and contents.
pub fn of(tenant: &Tenant) -> Vec<(String, String)> {
    let name = tenant.name;
    let mut files = vec![
        (
            "assistant-instructions.md".into(),
            format!(
                "# Instructions for the {name} assistant\n\n- Answer in the customer's language, in three sentences or fewer.\n\
                 - Never quote a price: link to the price list.\n- Hand complaints and refunds to a person.\n\n\
                 (Invented for the Bulkhead sandbox.)\n"
            ),
        ),
        (
            "common-questions.csv".into(),
            format!(
                "question,answer\nWhen is {name} open?,Weekdays from 9 to 17\nHow do I change my address?,Under Account then Details\n"
            ),
        ),
    ];
    if tenant.is(NEEDS_HELP) {
        // The fault for support to find: one row is separated by semicolons.
        let rota = "day,clinic,opens,closes\nMonday,North,08:00,18:00\nTuesday,North,08:00,18:00\nWednesday;North;08:00;13:00\nThursday,Harbour,09:00,19:00\n";
        files.push(("opening-hours.csv".into(), rota.into()));
    }
    if tenant.is(OUTGROWING) {
        files.extend((1..=WAYBILLS).map(|number| waybill(number, 2000)));
    }
    files
}

pub fn waybill(number: usize, items: usize) -> (String, String) {
    let line =
        |item| format!("{item:>4}  pallet of spare parts  {} kg\n", 120 + (number * 37 + item * 53) % 600);
    (
        format!("waybill-{number:05}.txt"),
        format!("Waybill {number:05} (invented)\n\n{}", (1..=items).map(line).collect::<String>()),
    )
}
