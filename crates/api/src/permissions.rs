//! The five staff roles, and what each may do.

use bulkhead_domain::named_enum;

named_enum! {
    pub enum Role { Support, Finance, Security, Operator, Admin }
}

impl Role {
    /// Granting such a role, or resetting its holder, needs security's approval.
    pub fn is_privileged(self) -> bool {
        matches!(self, Self::Security | Self::Admin)
    }
}

/// A type that stands for one permission, so that a function can demand it in its signature.
pub trait Right: Send + Sync + 'static {
    const PERMISSION: Permission;
}

macro_rules! permissions {
    ($($name:ident: $($role:ident)|+;)*) => {
        named_enum! {
            pub enum Permission { $($name),* }
        }

        impl Permission {
            pub fn roles(self) -> &'static [Role] {
                match self {
                    $(Self::$name => &[$(Role::$role),+]),*
                }
            }
        }

        /// The permissions as types.
        pub mod can {
            $(
                pub enum $name {}

                impl super::Right for $name {
                    const PERMISSION: super::Permission = super::Permission::$name;
                }
            )*
        }
    };
}

permissions! {
    ViewTenants: Support | Finance | Security | Operator | Admin;
    ViewDirectory: Support | Finance | Security | Operator | Admin;
    ViewSpend: Support | Finance | Operator;
    ViewRequests: Support | Finance | Security | Operator;
    ViewAudit: Security | Admin;
    ViewStaff: Security | Admin;
    ViewBreakGlass: Support | Security;
    BreakGlass: Support | Security;
    Approve: Security;
    RevokeKeys: Support | Security | Operator;
    GrantIncreases: Support | Operator;
    ManageTenants: Operator;
    Configure: Operator;
    Migrate: Operator;
    ManageStaff: Admin;
}

impl Permission {
    pub fn is_held_by(self, roles: &[Role]) -> bool {
        self.roles().iter().any(|role| roles.contains(role))
    }
}
