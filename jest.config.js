const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '<rootDir>/test/support/transform.js' },
};

export default {
  testTimeout: 120_000,
  projects: [
    {
      ...shared,
      displayName: 'main',
      testMatch: ['<rootDir>/test/**/*.test.js'],
      testPathIgnorePatterns: [
        '/node_modules/',
        '<rootDir>/test/client/',
        '<rootDir>/test/browser/',
        '<rootDir>/test/package/',
      ],
    },
    { ...shared, displayName: 'browser', testMatch: ['<rootDir>/test/browser/*.test.js'] },
    { ...shared, displayName: 'package', testMatch: ['<rootDir>/test/package/*.test.js'] },
    { ...shared, displayName: 'client', testMatch: ['<rootDir>/test/client/*.test.js'] },
  ],
};
