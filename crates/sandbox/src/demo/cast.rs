//! The demo's tenants. All are invented.

use bulkhead_api::config::{ProjectConfig, TenantConfig};
use bulkhead_domain::Money;
use bulkhead_domain::catalog::Tier::{self, Bridge, Pool, Shard, Silo};
use bulkhead_domain::limits::Limits;
use chrono_tz::{Africa, America, Asia, Australia, Europe, Pacific, Tz};

pub const NOISY: &Tenant = &TENANTS[0];
pub const NEAR_BUDGET: &Tenant = &TENANTS[1];
pub const SPIKING: &Tenant = &TENANTS[2];
pub const NEEDS_HELP: &Tenant = &TENANTS[3];
pub const OUTGROWING: &Tenant = &TENANTS[4];
/// Its key is the one handed to whoever opens the sandbox.
pub const VISITOR: &Tenant = &TENANTS[5];

pub const PROJECTS: [&str; 3] = ["default", "analytics", "helpdesk"];

pub struct Tenant {
    pub slug: &'static str,
    pub name: &'static str,
    tier: Tier,
    pub zone: Tz,
    /// Large jobs on a weekday. They are nearly all of its spend.
    pub jobs_per_day: u32,
}

const fn tenant(slug: &'static str, name: &'static str, tier: Tier, zone: Tz, jobs_per_day: u32) -> Tenant {
    Tenant { slug, name, tier, zone, jobs_per_day }
}

pub const TENANTS: [Tenant; 40] = [
    tenant("crawlwright", "Crawlwright Data", Pool, America::Los_Angeles, 14),
    tenant("marrowfield", "Marrowfield Legal", Pool, Europe::London, 3),
    tenant("quillon-games", "Quillon Games", Shard, Asia::Tokyo, 20),
    tenant("fernhollow", "Fernhollow Clinics", Pool, America::Chicago, 9),
    tenant("tidewick", "Tidewick Freight", Pool, Europe::Amsterdam, 24),
    tenant("larkspindle", "Larkspindle Books", Pool, Europe::Dublin, 7),
    tenant("orlvane", "Orlvane Bank", Silo, Europe::Prague, 40),
    tenant("haldenbrook", "Haldenbrook Insurance", Bridge, America::New_York, 32),
    tenant("kestrelmoor", "Kestrelmoor Aerospace", Bridge, Europe::Paris, 26),
    tenant("vantorra", "Vantorra Energy", Shard, Europe::Oslo, 22),
    tenant("sumirewa", "Sumirewa Robotics", Shard, Asia::Tokyo, 18),
    tenant("peregrid", "Peregrid Telecom", Shard, Asia::Kolkata, 21),
    tenant("copperwren", "Copperwren Retail", Shard, America::Toronto, 15),
    tenant("altavessa", "Altavessa Travel", Pool, Europe::Madrid, 12),
    tenant("brindlecove", "Brindlecove Foods", Pool, Australia::Sydney, 8),
    tenant("cindermill", "Cindermill Studios", Pool, America::Los_Angeles, 11),
    tenant("dovetarn", "Dovetarn Architects", Pool, Europe::Copenhagen, 4),
    tenant("elmsworthy", "Elmsworthy Tutors", Pool, Europe::London, 5),
    tenant("falkenried", "Falkenried Maschinenbau", Pool, Europe::Berlin, 13),
    tenant("glimmerdock", "Glimmerdock Media", Pool, America::New_York, 9),
    tenant("harrowgale", "Harrowgale Recruiting", Pool, America::Denver, 6),
    tenant("ipanuva", "Ipanuva Pagamentos", Pool, America::Sao_Paulo, 12),
    tenant("juniperloom", "Juniperloom Textiles", Pool, Asia::Kolkata, 4),
    tenant("kowhai-reach", "Kōwhai Reach Farms", Pool, Pacific::Auckland, 4),
    tenant("lumenquay", "Lumenquay Analytics", Pool, Asia::Singapore, 14),
    tenant("miravelune", "Miravelune Cosmétiques", Pool, Europe::Paris, 7),
    tenant("nettlebay", "Nettlebay Pharmacy", Pool, Europe::Dublin, 5),
    tenant("orchardine", "Orchardine Payroll", Pool, America::Chicago, 10),
    tenant("pinnowick", "Pinnowick Toys", Pool, Europe::Warsaw, 4),
    tenant("quarrystead", "Quarrystead Builders", Pool, Australia::Perth, 5),
    tenant("rookhaven", "Rookhaven Security", Pool, America::New_York, 11),
    tenant("saffronwake", "Saffronwake Hotels", Pool, Asia::Dubai, 8),
    tenant("thistlerun", "Thistlerun Couriers", Pool, Europe::London, 6),
    tenant("umbralith", "Umbralith Research", Pool, Europe::Zurich, 13),
    tenant("velderberg", "Velderberg Wines", Pool, Africa::Johannesburg, 4),
    tenant("wrenlatch", "Wrenlatch Software", Pool, America::Vancouver, 9),
    tenant("xolani-grove", "Xolani Grove Schools", Pool, Africa::Nairobi, 5),
    tenant("yarrowmint", "Yarrowmint Wellness", Pool, America::Mexico_City, 6),
    tenant("zephyrholt", "Zephyrholt Cycles", Pool, Europe::Stockholm, 4),
    tenant("haneulmaru", "Haneulmaru Commerce", Pool, Asia::Seoul, 10),
];

impl Tenant {
    pub fn is(&self, other: &Self) -> bool {
        self.slug == other.slug
    }

    fn plan(&self) -> &'static str {
        match self.jobs_per_day {
            ..=6 => "starter",
            7..=17 => "growth",
            _ => "enterprise",
        }
    }

    pub fn projects(&self) -> &'static [&'static str] {
        &PROJECTS[..if self.plan() == "starter" { 1 } else { PROJECTS.len() }]
    }

    /// About twice a usual month. A budget would have stopped the spike and the noisy tenant, so they have none.
    fn monthly_budget(&self) -> Option<Money> {
        let dollars = (self.jobs_per_day * 55).next_multiple_of(100);
        (!self.is(SPIKING) && !self.is(NOISY)).then(|| Money(dollars.into()))
    }

    pub fn config(&self) -> TenantConfig {
        let project = |name: &&str| ProjectConfig {
            name: (*name).into(),
            critical: *name == "helpdesk" && self.plan() == "enterprise",
            ..ProjectConfig::default()
        };
        TenantConfig {
            slug: self.slug.into(),
            name: self.name.into(),
            tier: Some(self.tier),
            plan: Some(self.plan().into()),
            time_zone: Some(self.zone.name().into()),
            limits: Limits { monthly_budget: self.monthly_budget(), ..Limits::default() },
            projects: self.projects()[1..].iter().map(project).collect(),
            ..TenantConfig::default()
        }
    }
}
