export const NAV2_DISTROS = ['humble', 'jazzy', 'kilted'] as const;

export type Nav2Distro = (typeof NAV2_DISTROS)[number];
