//! The OpenAPI document, made from the routes themselves.

use bulkhead_api::Problem;
use bulkhead_store::Store;
use utoipa::OpenApi as _;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::Json;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Bulkhead control API", description = "Amounts are decimal strings, in the currency that GET /api/me gives."),
    components(schemas(Problem)),
    security(("token" = []))
)]
struct Frame;

pub fn openapi() -> OpenApi {
    let mut document = Frame::openapi().merge_from(crate::routes().into_openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let error = ResponseBuilder::new().description("An error").content("application/json", problem).build();
    for item in document.paths.paths.values_mut() {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.delete].into_iter().flatten()
        {
            // OpenAPI 3.1 wants a description on every response.
            for response in operation.responses.responses.values_mut() {
                if let RefOr::T(response) = response {
                    response.description = "Success".into();
                }
            }
            operation.responses.responses.insert("default".into(), error.clone().into());
        }
    }
    document
}

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new().routes(routes!(get_openapi))
}

/// Read this document
#[utoipa::path(get, path = "/api/openapi.json", tag = "report", security(()), responses((status = OK, body = Object)))]
async fn get_openapi() -> Json<OpenApi> {
    Json(openapi())
}
