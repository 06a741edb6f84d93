// A real OpenID provider on a free loopback port. It prints its address, and ends when its input closes.
// A token's audience is the `resource` asked for. Anyone may sign in, as on the provider's development pages.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const signingKey = (type, options) => ({
  ...generateKeyPairSync(type, options).privateKey.export({ format: "jwk" }),
  kid: randomUUID(),
});
const client = (id) => ({ client_id: id, token_endpoint_auth_method: "none", redirect_uris: [`${issuer}/done`] });

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: ["rsa", "elliptic", "brief"].map(client),
  cookies: { keys: [randomUUID()] },
  jwks: { keys: [signingKey("rsa", { modulusLength: 2048 }), signingKey("ec", { namedCurve: "P-256" })] },
  features: {
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: (_, audience, { clientId }) => ({
        audience,
        scope: "models",
        accessTokenFormat: "jwt",
        jwt: { sign: { alg: clientId === "elliptic" ? "ES256" : "RS256" } },
      }),
    },
  },
  ttl: { AccessToken: (_, token) => (token.clientId === "brief" ? 1 : 3600) },
});
server.on("request", provider.callback());
process.stdin.on("end", () => process.exit()).resume();
console.log(`listening on ${issuer}`);
