//! `bulkhead account`: makes the first staff accounts, straight in the database.

use bulkhead_api::{Role, Sensitive};
use bulkhead_store::Store;
use bulkhead_store::vault::Secret;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create the first admin, or the first member of security
    Create {
        #[arg(long, value_parser = ["admin", "security"])]
        role: String,
        #[arg(long)]
        email: String,
        /// The person's name, as the audit trail will show it
        #[arg(long)]
        name: String,
        /// Read the password from standard input. Otherwise one is made and printed once
        #[arg(long)]
        password_stdin: bool,
    },
}

pub async fn run(command: Command, store: &Store) -> anyhow::Result<()> {
    let Command::Create { role, email, name, password_stdin } = command;
    let password = Sensitive(if password_stdin {
        std::io::stdin().lines().next().transpose()?.unwrap_or_default()
    } else {
        Secret::generate("").expose().to_owned()
    });
    store.create_first_account(&name, &email, role.parse::<Role>()?, &password).await?;
    println!("Created {email} with the role {role}.");
    if !password_stdin {
        println!("Password (shown only now): {}", password.0);
    }
    Ok(())
}
