// A script that makes one call to the library: node library.cjs FUNCTION ARGUMENTS_AS_JSON
const [name, json] = process.argv.slice(2);

Promise.resolve(require('../../dist/index.cjs')[name](...JSON.parse(json))).then((result) =>
  console.log(JSON.stringify(result)),
);
